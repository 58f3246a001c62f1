#!/bin/sh
# Runs the Windows tests under Wine, with the real model. It needs wine, pip and MinGW-w64.
set -eu
. "$(dirname "$0")/env.sh"
build
"$binary" setup --languages all >/dev/null
out=$root/build/windows
mkdir -p "$out"
export WINEPREFIX="$out/prefix" WINEDEBUG=-all
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill || true' EXIT
wineserver --persistent # or a run may reach the server just as that is leaving
wineboot --init 2>/dev/null

# Go takes random bytes from a library that Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -x c -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
C

# Wine 8 also lacks the call with which Go removes folders. Go has an older way, behind a switch.
cat >"$out/wine.go" <<'GO'
package files

import _ "unsafe"

//go:linkname olderWay internal/syscall/windows.TestDeleteatFallback
var olderWay bool

func init() { olderWay = true }
GO
printf '{"Replace": {"%s": "%s"}}' "$root/internal/files/wine.go" "$out/wine.go" >"$out/overlay.json"

# On a processor with AMX, the runtime uses it. Linux kills a process that did not ask first, and Wine 8 does not ask.
cc -shared -fPIC -x c -o "$out/amx.so" - <<'C'
#include <sys/syscall.h>
#include <unistd.h>
enum { requestPermission = 0x1023, tileData = 18 };
__attribute__((constructor)) static void askForAMX(void) { syscall(SYS_arch_prctl, requestPermission, tileData); }
C

# Wine 8 ends a process thread by thread. One may die with a lock of Wine's own, for which another then waits for ever.
# The main thread goes only when the process is ending, so what is left a while later is killed, as Windows would have.
cc -shared -fPIC -x c -o "$out/reap.so" - <<'C'
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
static void reap(void *unused) {
  sleep(5);
  kill(getpid(), SIGKILL);
}
__attribute__((constructor)) static void watchMainThread(void) {
  static pthread_key_t key;
  pthread_key_create(&key, reap);
  pthread_setspecific(key, &key);
}
C

# Windows has no pip here, so its cache gets this system's models, and the runtime comes from outside.
cp -ru "${XDG_CACHE_HOME:-$HOME/.cache}/memorize" "$WINEPREFIX/drive_c/users/$(id -un)/AppData/Local/"
version=$(sed -n 's/.*runtimeVersion = "\(.*\)"/\1/p' "$root/embed/fetch_runtime.go")
pip3 install --quiet --disable-pip-version-check --root-user-action=ignore --upgrade --target "$out/wheel" \
  --no-deps --only-binary=:all: --python-version=3.12 --platform=win_amd64 "onnxruntime==$version"
export ORT_DYLIB_PATH="Z:$out/wheel/onnxruntime/capi/onnxruntime.dll"

export GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc
wine="env 'LD_PRELOAD=$out/amx.so:$out/reap.so' wine"
run() { go -C "$root" test -overlay "$out/overlay.json" -ldflags=-checklinkname=0 -p 1 -count=1 -exec "$wine" "$@"; }
run -run 'Windows|MayEndWhileTheModelLoads' ./internal/files ./tests
WINEDLLOVERRIDES=msvcp140=d run -run MissingVisualC ./tests
