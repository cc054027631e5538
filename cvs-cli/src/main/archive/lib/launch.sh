# shellcheck shell=bash
# What the launchers of a checkout and of the archive share. A LIB is a folder that holds cvs.jar.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# give_up MESSAGE [CODE]. Exit code 1 would mean that a node is faulty.
give_up() {
  echo "cvs: $1" >&2
  exit "${2:-3}"
}

# An old JVM would exit with 1. Its release file tells its version sooner than running it does.
require_java() {
  local path release line
  path=$(command -v "$java") || give_up "Java 17 or newer is needed, and there is no $java${JAVA_HOME:+; see JAVA_HOME}"
  path=$(readlink -f "$path")
  path=${path%/bin/*}
  release=${path%/jre}/release
  [ -r "$path/release" ] && release=$path/release
  [ -r "$release" ] || return 0
  while read -r line || [ -n "$line" ]; do
    if [[ $line =~ ^JAVA_VERSION=\"(([0-9]+)[^\"]*) ]] && [ "${BASH_REMATCH[2]}" -lt 17 ]; then
      give_up "Java 17 or newer is needed, and $path has ${BASH_REMATCH[1]}; set JAVA_HOME"
    fi
  done <"$release"
}

# share_classes LIB: records the classes of a short run in an archive that later runs map instead of loading.
share_classes() {
  "$java" -XX:ArchiveClassesAtExit="$1/cvs.jsa.new" -XX:+UseSerialGC -cp "$1/cvs.jar" \
    dev.cvs.cli.internal.CdsWarmup >/dev/null 2>&1 && [ -f "$1/cvs.jsa.new" ] && mv -f "$1/cvs.jsa.new" "$1/cvs.jsa"
}

# add_plugins PATH: appends each jar, and the jars in each folder, to the caller's class_path.
add_plugins() {
  local entries entry file
  IFS=: read -ra entries <<<"$1"
  for entry in "${entries[@]}"; do
    if [ -d "$entry" ] && [ -r "$entry" ]; then
      for file in "$entry"/*.jar; do
        [[ $file != *:* ]] || give_up "the plug-in $file has a colon in its name" 2
        [ ! -f "$file" ] || class_path+=:$file
      done
    elif [ -r "$entry" ]; then
      class_path+=:$entry
    elif [ -n "$entry" ]; then
      give_up "the plug-in jar or folder $entry is missing or cannot be read; see CVS_PLUGINS" 2
    fi
  done
}

# launch LIB PLUGINS ARGUMENT...
launch() {
  local lib=$1 class_path=$1/cvs.jar options
  [[ $lib != *:* ]] || give_up "Java cannot run from $lib, which has a colon in it"
  [ -r "$class_path" ] || give_up "cannot read $class_path"
  # On the class path, they are among what 'cvs submit' copies to the nodes.
  add_plugins "$2"
  shift 2

  # In the C locale Java cannot open a file whose name is not ASCII.
  if [[ ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} =~ ^(C|POSIX)$ ]]; then
    if [ -n "${LC_ALL:-}" ]; then export LC_ALL=C.UTF-8; else export LC_CTYPE=C.UTF-8; fi
  fi
  read -ra options <<<"${CVS_JAVA_OPTS:-}"
  # Each connection keeps a third of a megabyte for as long as it lasts, so most of the heap goes to the old generation.
  [[ ${options[*]:-} == *GC* ]] || options+=(-XX:+UseSerialGC -XX:NewRatio=5)
  # exec and vet are over before the optimising compiler has paid for itself. The others need its fast AES for logs and files.
  [[ ! ${1:-} =~ ^(exec|vet)$ ]] || options=(-XX:TieredStopAtLevel=1 "${options[@]}")
  [ ! -f "$lib/cvs.jsa" ] || options=(-XX:SharedArchiveFile="$lib/cvs.jsa" "${options[@]}")
  # The JVM logs to standard output, which is for results; it would complain there of an archive from another JDK.
  exec "$java" -Xlog:disable -Xshare:auto -XX:-UsePerfData "${options[@]}" -cp "$class_path" dev.cvs.cli.internal.Main "$@"
}
