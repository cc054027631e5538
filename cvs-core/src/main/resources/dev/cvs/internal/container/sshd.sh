# shellcheck shell=bash
# Starts an sshd for this job alone, inside the container, and prints its port and login name.
# Standard input is the public key that may log in, on one line, then the private host key.
dir=$1

sshd=$(PATH=$PATH:/usr/sbin:/usr/local/sbin command -v sshd) || {
  echo "the image has no sshd, which MPI needs to reach the other containers" >&2
  exit 1
}
umask 077
[ -O "$dir" ] || mkdir "$dir" || exit
read -r key && echo "$key" >"$dir/authorized_keys" && cat >"$dir/host" || exit
# An earlier runner of this job may have left one running, whose file must not pass for the new one's.
rm -f "$dir/pid"
# mpirun starts a rank there, since the head's work folder is not on this node.
[ -d "$HOME" ] || HOME=/tmp
# A login would otherwise lose the image's variables, PATH among them.
# shellcheck disable=SC2016
{ export -p && echo 'eval "$SSH_ORIGINAL_COMMAND"'; } >"$dir/session"
cat >"$dir/config" <<CONFIG
HostKey $dir/host
AuthorizedKeysFile $dir/authorized_keys
PidFile $dir/pid
ForceCommand $BASH $dir/session
AuthenticationMethods publickey
PermitRootLogin prohibit-password
DisableForwarding yes
StrictModes no
UsePAM no
CONFIG
umask 022
mkdir -p /run/sshd /var/empty 2>/dev/null
for _ in {1..10}; do
  port=$((20000 + RANDOM % 12000))
  # sshd overwrites its own environment, so a parent that still carries the job's marker stays around it.
  {
    "$sshd" -D -e -f "$dir/config" -p "$port"
    :
  } </dev/null >"$dir/log" 2>&1 &
  while kill -0 $! 2>/dev/null && [ ! -s "$dir/pid" ]; do sleep 0.02; done
  if [ -s "$dir/pid" ] && ! grep -q 'already in use' "$dir/log"; then
    echo "$port $(id -un)"
    exit 0
  fi
  [ ! -s "$dir/pid" ] || { kill "$(<"$dir/pid")" && wait $!; }
done
echo "sshd did not start: $(tail -n 1 "$dir/log")" >&2
exit 1
