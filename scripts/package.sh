#!/bin/sh
# package.sh [FOLDER]: writes this platform's release archive and npm packages into FOLDER, or dist/.
set -eu
. "$(dirname "$0")/env.sh"
mkdir -p "${1:-$root/dist}"
out=$(CDPATH='' cd "${1:-$root/dist}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go -C "$root" build -tags "$tags" -ldflags='-s -w' -o "$work/" .
version=$("$work/memorize" --version | sed 's/.* //')
name=memorize-$version-$(go env GOOS)-$(go env GOARCH)
bundle=$work/$name
mkdir -p "$bundle/embedding_model" "$bundle/licenses"

# A release carries the pinned model and runtime, whatever this user's settings choose.
paths=$(cd "$work" && ORT_DYLIB_PATH='' MEMORIZE_MODEL_DIR='' ./memorize setup)
runtime=$(echo "$paths" | sed -n 's/^runtime *//p')
model=$(echo "$paths" | sed -n 's/^model *//p')
case $model in *all-MiniLM-L6-v2-*) ;; *) echo "memorize: unset MEMORIZE_MODEL_DIR in memorize.conf to package" >&2; exit 1 ;; esac
notices=$(dirname "$runtime")
[ -e "$notices/LICENSE" ] || { echo "memorize: only pip's package has the runtime's licence; with pip on PATH, delete $notices and try again" >&2; exit 1; }
mv "$work/memorize$(go env GOEXE)" "$bundle/"
cp "$runtime" "$root/LICENSE" "$root/README.md" "$bundle/"
cp -R "$root/docs" "$bundle/"
cp "$model" "$(dirname "$model")/tokenizer.json" "$bundle/embedding_model/"
# The program uses none of these three once it differs from the checksum beside it.
for file in "$bundle/$(basename "$runtime")" "$bundle"/embedding_model/*; do
  node -p 'crypto.createHash("sha256").update(fs.readFileSync(process.argv[1])).digest("hex")' "$file" >"$file.sha256"
done
cp "$notices/LICENSE" "$bundle/licenses/onnxruntime.txt"
cp "$notices/ThirdPartyNotices.txt" "$bundle/licenses/onnxruntime-third-party.txt"
cp "$root"/scripts/licenses/* "$bundle/licenses/"
{
  echo "Go $(go env GOROOT)"
  go -C "$root" list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' . | sort -u
} | while read -r module dir; do
  for file in "$dir"/LICEN[CS]E* "$dir"/COPYING* "$dir"/NOTICE*; do
    [ ! -f "$file" ] || { printf '\n==== %s ====\n\n' "$module"; cat "$file"; }
  done
done >"$bundle/licenses/go-modules.txt"
tar -czf "$out/$name.tar.gz" -C "$work" "$name"

platform=$(node -p 'process.platform')
arch=$(node -p 'process.arch')
about="\"version\": \"$version\", \"description\": \"Long-term memory for coding agents\", \"license\": \"MIT\""
optional=$(for p in linux-x64 linux-arm64 darwin-arm64 win32-x64; do printf '"memorize-%s": "%s",' $p "$version"; done)
mkdir "$work/native" "$work/launcher"
mv "$bundle" "$work/native/bin"
cp "$root/npm/memorize.js" "$root/LICENSE" "$root/README.md" "$work/launcher/"
cat >"$work/native/package.json" <<JSON
{"name": "memorize-$platform-$arch", $about, "os": ["$platform"], "cpu": ["$arch"], "preferUnplugged": true}
JSON
cat >"$work/launcher/package.json" <<JSON
{"name": "memorize", $about, "bin": {"memorize": "memorize.js"}, "engines": {"node": ">=18"}, "optionalDependencies": {${optional%,}}}
JSON
(cd "$work" && npm pack --silent --pack-destination "$out" ./native ./launcher >/dev/null)
ls "$out"
