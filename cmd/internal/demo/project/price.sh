#!/bin/sh
# Prints the price of an order in cents: price.sh UNIT_CENTS QUANTITY
# Orders of ten or more get 10% off.
unit=$1
quantity=$2
total=$((unit * quantity))
if [ "$quantity" -gt 10 ]; then
	total=$((total * 90 / 100))
fi
echo "$total"
