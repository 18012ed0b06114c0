registry

organised

stores

ln -s "$CLONE/java" java

# The example listens on the test's port in place of its default one.
address=127.0.0.1:8081
java() { command java -Dport="${address#*:}" "$@"; }
