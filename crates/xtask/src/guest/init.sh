#!/bin/busybox sh
# The guest's first process: loads the modules, then runs each line from the serial port.
set -e
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
# In case nothing is left to stop the emulator.
(sleep 1800 && poweroff -f) &
for module in /modules/*; do
    insmod "$module"
done
/sbin/ip link set lo up
stty -echo

set +e
echo "the guest is ready"
while read -r line; do
    sh -c "$line" </dev/null 2>&1
    echo "exit status $?"
done
