#!/bin/bash
# The archive works wherever it is unpacked, and the Debian package under /usr beside the host's own headers.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

need cpack
cat >hello.c <<'END'
#include <gpu.h>
#include <limits.h>
#include <stdio.h>
int main(void) { printf("%d\n", INT_MAX); }
END
quietly cpack --config "$build/CPackConfig.cmake" -G TGZ -B .
tar -xf cgpu-*.tar.gz
expect 2147483647 cgpu-*/bin/cgpu run --backend cpu hello.c
for command in cgpu cgpu-cc; do
    expect "usage: $command" cgpu-*/bin/$command --help
    expect "$command 0." cgpu-*/bin/$command --version
done

need dpkg-deb file
# Working out the package's dependencies takes longer than all the rest.
quietly cpack --config "$build/CPackConfig.cmake" -G DEB -B . -D CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF
expect clang-22 dpkg-deb --field cgpu_*.deb Depends
dpkg-deb --extract cgpu_*.deb root
for header in stdio.h stdint.h limits.h; do
    echo '#error a kernel took a header of the host' >root/usr/include/$header
done
expect 2147483647 root/usr/bin/cgpu run --backend cpu hello.c
