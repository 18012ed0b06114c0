registry

organised

stores

ln -s "$CLONE/java" java

# The example listens on the test's port in place of its default one. The other options suit a short run.
address=127.0.0.1:8081
java() { command java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dport="${address#*:}" "$@"; }
javac() { command javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC "$@"; }
