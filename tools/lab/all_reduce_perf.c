/*
 * A stand-in for rccl-tests' all_reduce_perf on machines with no GPU. It does and times a real MPI_Allreduce, checks
 * the sums, and prints the real program's table and JSON. STAND_IN_CORRUPT=1 makes the last rank send a wrong value,
 * STAND_IN_GPUS is the number of GPUs on a node, and STAND_IN_NETWORK is the network that NCCL's log names (default: Socket).
 */
#include <getopt.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static int rank, ranks, iterations = 20, warmups = 5, check = 1;

struct result {
  double micros, alg_bw, bus_bw;
  long wrong;
};

static void reduce(float *send, float *receive, long count, int in_place) {
  MPI_Allreduce(in_place ? MPI_IN_PLACE : send, receive, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

static struct result measure(float *send, float *receive, long count, int in_place) {
  struct result result = {.wrong = -1};
  memset(send, 0, count * sizeof(float));
  memset(receive, 0, count * sizeof(float));
  for (int i = 0; i < warmups; i++) reduce(send, receive, count, in_place);
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (int i = 0; i < iterations; i++) reduce(send, receive, count, in_place);
  double seconds = (MPI_Wtime() - start) / iterations;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  result.micros = seconds * 1e6;
  result.alg_bw = count * sizeof(float) / 1e9 / seconds;
  result.bus_bw = result.alg_bw * 2 * (ranks - 1) / ranks;
  if (check) {
    float *input = in_place ? receive : send;
    for (long i = 0; i < count; i++) input[i] = rank + 1;
    if (count > 0 && rank == ranks - 1 && getenv("STAND_IN_CORRUPT")) input[0] += 1;
    reduce(send, receive, count, in_place);
    result.wrong = 0;
    for (long i = 0; i < count; i++) result.wrong += receive[i] != ranks * (ranks + 1) / 2;
    MPI_Allreduce(MPI_IN_PLACE, &result.wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  }
  return result;
}

static void print_devices(void) {
  char own[160], host[64], *all = malloc(sizeof own * ranks);
  gethostname(host, sizeof host);
  snprintf(own, sizeof own, "#  Rank %2d Group  0 Pid %6d on %10s device  0 [0000:00:00] CPU stand-in\n", rank, getpid(), host);
  MPI_Gather(own, sizeof own, MPI_CHAR, all, sizeof own, MPI_CHAR, 0, MPI_COMM_WORLD);
  for (int r = 0; rank == 0 && r < ranks; r++) fputs(all + r * sizeof own, stdout);
  free(all);
}

/* As NCCL logs when it starts: only at the level INFO, and into NCCL_DEBUG_FILE if that can be opened. */
static void log_transport(int local_ranks) {
  const char *level = getenv("NCCL_DEBUG"), *path = getenv("NCCL_DEBUG_FILE"), *network = getenv("STAND_IN_NETWORK");
  if (!level || strcasecmp(level, "INFO")) return;
  FILE *log = path ? fopen(path, "w") : NULL;
  if (!log) log = stdout;
  if (!network) network = "Socket";
  char host[64], prefix[128];
  gethostname(host, sizeof host);
  snprintf(prefix, sizeof prefix, "%s:%d:%d [0] NCCL INFO", host, getpid(), getpid());
  fprintf(log, "%s cudaDriverVersion 12080\n%s Using network %s\n", prefix, prefix, network);
  for (int channel = 0; channel < 2 && ranks > local_ranks; channel++)
    fprintf(log, "%s Channel %02d/0 : %d[0] -> %d[0] [send] via NET/%s/0\n", prefix, channel, rank, (rank + 1) % ranks, network);
  fflush(log);
}

int main(int argc, char **argv) {
  long min = 1 << 20, max = 1 << 20, factor = 2, cycles = 1, failures = 0, results = 0;
  const char *json_path = NULL;
  const struct option long_options[] = {{"rccl_output_file", required_argument, NULL, 'X'}, {0}};
  for (int flag; (flag = getopt_long(argc, argv, "b:e:f:t:g:w:n:c:d:N:T:Z:X:", long_options, NULL)) != -1;) {
    if (flag == 'b') min = atol(optarg);
    if (flag == 'e') max = atol(optarg);
    if (flag == 'f') factor = atol(optarg);
    if (flag == 'w') warmups = atoi(optarg);
    if (flag == 'n') iterations = atoi(optarg);
    if (flag == 'c') check = atoi(optarg);
    if (flag == 'N') cycles = atol(optarg);
    if (flag == 'X') json_path = optarg;
    if (flag == 'd' && strcmp(optarg, "float")) printf("invalid type %s, defaulting to float .. \n", optarg);
    if (flag == '?') {
      printf("invalid option '?'\nUSAGE: all_reduce_perf\n");
      return 0;
    }
    if (strchr("tg", flag) && atoi(optarg) != 1) {
      fprintf(stderr, "the stand-in has one thread and one device\n");
      return 2;
    }
  }
  setlinebuf(stdout);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm node;
  int local_rank, local_ranks;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local_rank);
  MPI_Comm_size(node, &local_ranks);
  const char *gpus = getenv("STAND_IN_GPUS");
  if (gpus && local_rank >= atoi(gpus)) {
    fprintf(stderr, "Invalid number of GPUs: %d requested but only %s were found.\n", local_rank + 1, gpus);
    return 5;
  }
  if (rank != 0) log_transport(local_ranks);
  if (rank != 0 && !freopen("/dev/null", "w", stdout)) return 2;
  FILE *json = fopen(rank == 0 && json_path ? json_path : "/dev/null", "w");
  float *send = malloc(max), *receive = malloc(max);
  if (!json || !send || !receive) MPI_Abort(MPI_COMM_WORLD, 2);

  printf("# Collective test starting: all_reduce_perf\n");
  printf("# nThread 1 nGpus 1 minBytes %ld maxBytes %ld step: %ld(factor) warmup iters: %d iters: %d agg iters: 1 "
         "validation: %d graph: 0\n#\n# Using devices\n", min, max, factor, warmups, iterations, check);
  print_devices();
  if (rank == 0) log_transport(local_ranks);
  printf("#\n#%74s%31s\n", "out-of-place", "in-place");
  printf("#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong\n");
  printf("#        (B)    (elements)                               (us)  (GB/s)  (GB/s)            (us)  (GB/s)  (GB/s)\n");
  double total = 0;
  fputs("[", json);
  for (long size = min, cycle = 0; cycle < cycles; size = size * factor <= max ? size * factor : (cycle++, min)) {
    long count = size / sizeof(float), bytes = count * sizeof(float);
    printf("%12ld  %12ld  %8s  %6s  %6d", bytes, count, "float", "sum", -1);
    for (int in_place = 0; in_place < 2; in_place++) {
      struct result result = measure(send, receive, count, in_place);
      char wrong[24] = "N/A";
      if (result.wrong >= 0) snprintf(wrong, sizeof wrong, "%ld", result.wrong);
      printf("  %7.1f  %6.2f  %6.2f  %5s", result.micros, result.alg_bw, result.bus_bw, wrong);
      fprintf(json, "%s\n{\"numCycle\":%ld, \"name\":\"AllReduce\", \"ranks\":%d, \"gpusPerRank\":1, \"size\":%ld, "
              "\"type\":\"float\", \"redop\":\"sum\", \"inPlace\":%d, \"time\":%f, \"algBw\":%f, \"busBw\":%f, \"wrong\":\"%s\"}",
              results++ ? "," : "", cycle, ranks, bytes, in_place, result.micros, result.alg_bw, result.bus_bw, wrong);
      failures += result.wrong > 0;
      total += result.bus_bw;
    }
    printf("\n");
    fflush(stdout);
  }
  fputs("\n]\n", json);
  fclose(json);
  printf("# Out of bounds values : %ld %s\n# Avg bus bandwidth    : %g\n#\n", failures, failures ? "FAILED" : "OK", total / results);
  printf("# Collective test concluded: all_reduce_perf\n");
  MPI_Finalize();
  return failures > 0;
}
