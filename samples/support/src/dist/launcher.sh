#!/bin/sh
# Runs ${project.artifactId} on Java 17 or later, from JAVA_HOME or else PATH.
# JAVA_OPTS adds JVM flags, which win over the ones in lib/jvm.options.

# The build fills in names in braces, so shell variables are written without them.
main=${sample.main}
plugins=${sample.plugins}

self=$0
while [ -L "$self" ]; do
  target=$(readlink "$self")
  case $target in
    /*) self=$target ;;
    *) self=$(dirname "$self")/$target ;;
  esac
done
home=$(CDPATH='' cd -P "$(dirname "$self")/.." && pwd) || exit 1

java=java
if [ -n "$JAVA_HOME" ]; then java=$JAVA_HOME/bin/java; fi
if ! command -v "$java" >/dev/null; then
  echo "error: cannot find $java; set JAVA_HOME to Java 17 or later" >&2
  exit 1
fi

classpath="$home/lib/*"
if [ "$plugins" = true ]; then classpath="$classpath:$home/plugins/*"; fi

# The JVM refuses to start with two collectors.
case "$JAVA_OPTS $JAVA_TOOL_OPTIONS $JDK_JAVA_OPTIONS" in
  *-XX:+UseSerialGC\ *) flags= ;;
  *-XX:+Use*GC\ *) flags=-XX:-UseSerialGC ;;
  *) flags= ;;
esac

# A preview holds its whole input, and a large chart does not fit a server's heap.
if [ "$1" = preview ]; then flags="$flags -Xmx1g -Xmn64m"; fi

# One malloc arena saves memory at no cost in CPU.
if [ -z "$MALLOC_ARENA_MAX" ]; then export MALLOC_ARENA_MAX=1; fi
# With no locale, the JVM garbles paths and variables that are not ASCII.
if [ -z "$LC_ALL$LC_CTYPE$LANG" ]; then export LANG=C.UTF-8; fi

set -f
# shellcheck disable=SC2086
exec "$java" "@$home/lib/jvm.options" $flags $JAVA_OPTS -cp "$classpath" "$main" "$@"
