// Command meter runs a program, and writes its nanoseconds and its peak bytes
// to descriptor 3. A child's peak counts the memory of the process that started
// it, so that process has to be a small one.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	const report = 3
	syscall.CloseOnExec(report)
	program := exec.Command(os.Args[1], os.Args[2:]...)
	program.Stdout, program.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	if err := program.Run(); program.ProcessState == nil {
		log.Fatal(err)
	}
	took := time.Since(start)
	peak := program.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	fmt.Fprintln(os.NewFile(report, "report"), took.Nanoseconds(), peak)
	os.Exit(program.ProcessState.ExitCode())
}
