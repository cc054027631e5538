# shellcheck shell=bash
# An HTTP client that needs only bash, since an image may have no curl. No proxy variable can divert it.

# ask HOST PORT PATH BODY: prints the raw answer to a GET, or to a POST if there is a body.
ask() (
  local LC_ALL=C method=GET host=$1 status
  [ -z "$4" ] || method=POST
  [[ $host != *:* ]] || host=[$host]
  exec 3<>"/dev/tcp/$1/$2" || exit
  printf '%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %s\r\n\r\n%s' \
    "$method" "$3" "$host:$2" "${#4}" "$4" >&3
  IFS= read -r -t 120 status <&3 || exit
  printf '%s\n' "$status"
  cat <&3
)

call_once() {
  printf '\ncvs-http %s\n' "$1:$2$3"
  ask "$@" 2>&1 || true
}

# Asks until the server answers with anything but a 5xx, which is how one that is still loading answers.
call_patiently() {
  local answer pause=0.05
  until answer=$(ask "$@" 2>/dev/null) && [[ $answer == HTTP/1.?\ [1-4]* ]]; do
    sleep "$pause"
    [ "$SECONDS" -lt 3 ] || pause=0.5
  done
  printf '\ncvs-http %s\n%s\n' "$1:$2$3" "$answer"
}
