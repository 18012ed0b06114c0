# The binary is built already, so go only has to run it. The reader's Ctrl-C is a job that is left running.
go() {
  case "$*" in
    'run . demo') featreg demo --listen 127.0.0.1:8090 2>&1 | sed -u 's/127.0.0.1:8090/127.0.0.1:8080/' & ;;
    'install .') ;;
    *) return 1 ;;
  esac
}
