#!/bin/sh
failed=0
check() {
	got=$(sh price.sh "$1" "$2")
	if [ "$got" = "$3" ]; then
		echo "ok    $2 at $1 cost $3"
	else
		echo "FAIL  $2 at $1 cost $got, want $3"
		failed=1
	fi
}
check 250 1 250
check 250 9 2250
check 250 10 2250
exit $failed
