package embed

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"memorize/internal/files"
)

const (
	runtimeVersion = "1.31.1"
	npmSHA256      = "d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22"
)

// A build says where Microsoft's packages have one platform's library.
type build struct{ wheelTag, wheelSHA256, inWheel, inNPM string }

var builds = map[string]build{
	"linux/amd64": {
		wheelTag:    "manylinux_2_28_x86_64",
		wheelSHA256: "1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536",
		inWheel:     "libonnxruntime.so." + runtimeVersion,
		inNPM:       "linux/x64/libonnxruntime.so.1",
	},
	"linux/arm64": {
		wheelTag:    "manylinux_2_28_aarch64",
		wheelSHA256: "0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc",
		inWheel:     "libonnxruntime.so." + runtimeVersion,
		inNPM:       "linux/arm64/libonnxruntime.so.1",
	},
	"darwin/arm64": {
		wheelTag:    "macosx_14_0_arm64",
		wheelSHA256: "96dd2564b10ea7153ad9c207e7cd8e5917cb3ba521e0e0a62ac03486fdc8d56c",
		inWheel:     "libonnxruntime." + runtimeVersion + ".dylib",
		inNPM:       "darwin/arm64/libonnxruntime.1.dylib",
	},
	"windows/amd64": {
		wheelTag:    "win_amd64",
		wheelSHA256: "ae8a9a351efda685cc59a66226cdefaa37a126c1d66872ca23a2de9425326130",
		inWheel:     "onnxruntime.dll",
		inNPM:       "win32/x64/onnxruntime.dll",
	},
	"windows/arm64": {
		wheelTag:    "win_arm64",
		wheelSHA256: "fe8b9ac1ae8e894e12c47ee82e4f6dfc1835768133687257866469fda80d0bf1",
		inWheel:     "onnxruntime.dll",
		inNPM:       "win32/arm64/onnxruntime.dll",
	},
}

// fetchRuntime asks pip, uv or npm for the package, so that the user's own registry settings apply.
func fetchRuntime(ctx context.Context, scratch string, progress Progress) error {
	// The two packages have different builds, so the library's checksum is kept beside it.
	library := cachedRuntime()
	if sum, err := os.ReadFile(library + sumSuffix); err == nil && verify(library, string(sum)) == nil {
		return nil
	}
	const other = "point " + runtimeVariable + " at a build of ONNX Runtime 1.31 or later"
	b, ok := builds[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return fmt.Errorf("no package has ONNX Runtime for %s/%s; %s", runtime.GOOS, runtime.GOARCH, other)
	}
	pip := []string{
		"download", "--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.12",
		"--platform=" + b.wheelTag, "onnxruntime==" + runtimeVersion,
	}
	// uv cannot just download a wheel, so it checks the wheel's sum itself.
	uv := []string{
		"uv", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.12",
		"--target=.", "--require-hashes", "--requirement=-",
	}
	requirement := "onnxruntime==" + runtimeVersion + " --hash=sha256:" + b.wheelSHA256
	failure := errors.New("none of pip, uv and npm is on PATH")
	for _, client := range []struct {
		command []string
		unpack  func(dir, library string) error
	}{
		{append([]string{"pip3"}, pip...), b.fromWheel},
		{append([]string{"pip"}, pip...), b.fromWheel},
		{uv, b.fromFolder},
		{[]string{"npm", "pack", "--silent", "--ignore-scripts", "onnxruntime-node@" + runtimeVersion}, b.fromNPM},
	} {
		cmd := exec.CommandContext(ctx, client.command[0], client.command[1:]...)
		if cmd.Err != nil {
			continue
		}
		cmd.Dir = scratch // away from a project's .npmrc
		cmd.Stdin = strings.NewReader(requirement)
		cmd.Env = append(cmd.Environ(), "PIP_REQUIRE_VIRTUALENV=0") // nothing is installed
		cmd.WaitDelay = 200 * time.Millisecond
		bar := progress("ONNX Runtime, with "+client.command[0], -1)
		out, err := cmd.CombinedOutput()
		bar.Close()
		if err != nil {
			lines := strings.Split(strings.TrimSpace(string(out)), "\n")
			failure = fmt.Errorf("%s: %w: %s", client.command[0], err, lines[len(lines)-1])
			continue
		}
		if err := client.unpack(scratch, library); err != nil {
			failure = err
			continue
		}
		return seal(library)
	}
	return fmt.Errorf("cannot fetch ONNX Runtime: %w; run `memorize setup` with a working pip, uv or npm, or %s",
		failure, other)
}

func (b build) fromWheel(dir, library string) error {
	path := filepath.Join(dir, "onnxruntime-"+runtimeVersion+"-cp312-cp312-"+b.wheelTag+".whl")
	if err := verify(path, b.wheelSHA256); err != nil {
		return err
	}
	wheel, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer wheel.Close()
	return b.fromPackage(wheel, library)
}

func (b build) fromFolder(dir, library string) error { return b.fromPackage(os.DirFS(dir), library) }

func (b build) fromPackage(wheel fs.FS, library string) error {
	extract := func(name, to string) error {
		f, err := wheel.Open("onnxruntime/" + name)
		if err != nil {
			return err
		}
		defer f.Close()
		return files.Replace(to, 0o644, f)
	}
	// A release archive has to carry the notices.
	for _, notice := range []string{"LICENSE", "ThirdPartyNotices.txt"} {
		if err := extract(notice, filepath.Join(filepath.Dir(library), notice)); err != nil {
			return err
		}
	}
	return extract("capi/"+b.inWheel, library)
}

func (b build) fromNPM(dir, library string) error {
	path := filepath.Join(dir, "onnxruntime-node-"+runtimeVersion+".tgz")
	if err := verify(path, npmSHA256); err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if err != nil {
			return err
		}
		if header.Name == "package/bin/napi-v6/"+b.inNPM {
			return files.Replace(library, 0o644, archive)
		}
	}
}
