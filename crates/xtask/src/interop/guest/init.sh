#!/bin/busybox sh
# The guest's first process: brings up the network, then runs each line from the serial port.
set -e
/bin/busybox --install -s /bin
mkdir -p /proc /dev
mount -t proc proc /proc
mount -t devtmpfs dev /dev
for module in /modules/*; do
    # Some are for CPUs that the emulator is not.
    insmod "$module" || true
done
/sbin/ip link set lo up
/sbin/ip link set eth0 up
udp-encap &
until grep -q :1194 /proc/net/udp; do sleep 0.1; done # port 4500
stty -echo

set +e
echo "the guest is ready"
while read -r line; do
    sh -c "$line" </dev/null 2>&1
    echo "exit status $?"
done
