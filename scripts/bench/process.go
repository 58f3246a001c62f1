package main

import (
	"fmt"
	"os"
	"strings"
)

// statusMB and cpuTicks read Linux's /proc, and give 0 elsewhere.
func statusMB(pid int, field string) (mb int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &mb)
	return mb / 1024
}

func cpuTicks(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var user, system int
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	}
	return user + system
}
