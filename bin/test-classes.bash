# For the scripts that run test classes: builds them, enters verify/, and sets $java and $classes.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
mvn --batch-mode --quiet -Dquick -DskipTests package dependency:build-classpath -Dmdep.outputFile=target/libraries.txt
jdk=$(BATON_JAVA_OPTS=-XshowSettings:properties bin/baton --version 2>&1 | sed -n 's/^ *java.home = //p')
cd verify
java=("$jdk/bin/java" -ea -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)
classes=$PWD/target/test-classes:$PWD/target/classes:$(cat target/libraries.txt)
