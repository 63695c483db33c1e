#!/usr/bin/env bash
# The IR as specialisation leaves it: a map, and a loop that may end early.
QAS_DUMP_IR=1 qas calc '{
  var x = [i in 3: double(i + 1)];
  for step in 100 until sum(x) > 50 { x = x * 2; }
  x
}' 2>&1 | awk '/^\/\/ after/ { passes++ } passes == 1; END { print }'
