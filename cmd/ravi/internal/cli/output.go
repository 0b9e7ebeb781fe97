package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"ravi/compiler/report"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// The exit codes.
const (
	exitError = 1
	exitUsage = 2
	exitBrake = 3
)

// print writes a command's result: with --json the fields of result, which must
// encode as an object, and otherwise what text writes.
func (a *app) print(result any, text func(io.Writer)) error {
	if a.json {
		return a.printJSON(nil, result)
	}
	out := bufio.NewWriter(a.Stdout)
	text(out)
	return out.Flush()
}

// failure is an error that has a result all the same, such as the findings of a
// plan or what the brake held back. Its text is printed before the error.
type failure struct {
	cause  *fault.Error
	result any
	text   func(io.Writer)
}

// fail returns an error with a result. text may be nil.
func fail(err *fault.Error, result any, text func(io.Writer)) error {
	return failure{err, result, text}
}

func (f failure) Error() string { return f.cause.Message }
func (f failure) Unwrap() error { return f.cause }

// dryRun is what a braked command adds to its JSON.
type dryRun[Plan any] struct {
	DryRun bool `json:"dryRun"`
	Plan   Plan `json:"plan"`
}

// brake stops a write that needs --execute, and shows what it would do.
func brake[Plan any](reason string, plan Plan, text func(io.Writer)) error {
	return fail(braked(reason), dryRun[Plan]{true, plan}, text)
}

func braked(reason string) *fault.Error {
	return fault.New(fault.NeedsExecute, "nothing was written: %s", reason).Try("Review it, then repeat the command with --execute.")
}

// exitWith ends the program with a code, and prints nothing more.
type exitWith int

func (code exitWith) Error() string { return fmt.Sprintf("exit code %d", int(code)) }

// exit reports an error, and returns the exit code for it.
func (a *app) exit(err error) int {
	if code, isSilent := errors.AsType[exitWith](err); err == nil || isSilent {
		return int(code)
	}
	refusal, code := fault.Of(err), exitError
	switch refusal.Code {
	case fault.Usage:
		code = exitUsage
		if a.command != nil {
			refusal.AcceptedFlags = acceptedFlags(a.command)
			refusal.SuggestedAction = cmp.Or(refusal.SuggestedAction, "See: "+a.command.CommandPath()+" --help")
		}
	case fault.NeedsExecute:
		code = exitBrake
	}
	refusal.SuggestedAction = cmp.Or(refusal.SuggestedAction, defaultAction)
	partial, _ := errors.AsType[failure](err)
	if a.json && a.printJSON(refusal, partial.result) == nil {
		return code
	}
	if text := partial.text; text != nil && !a.json {
		_ = a.print(nil, text) // the error below matters more
	}
	a.printError(refusal)
	return code
}

const defaultAction = "Correct the cause that the message names, then try again."

func (a *app) printError(refusal *fault.Error) {
	fmt.Fprintf(a.Stderr, "ravi: %s\n", report.PrintableLines(refusal.Message))
	if len(refusal.Suggestions) > 0 {
		fmt.Fprintf(a.Stderr, "Did you mean: %s\n", report.PrintableLines(strings.Join(refusal.Suggestions, ", ")))
	}
	if refusal.SuggestedAction != defaultAction {
		fmt.Fprintln(a.Stderr, report.PrintableLines(refusal.SuggestedAction))
	}
}

type envelope struct {
	Success bool         `json:"success"`
	Op      string       `json:"op"`
	Error   *fault.Error `json:"error,omitempty"`
}

// printJSON writes one object: the envelope, followed by the fields of result.
func (a *app) printJSON(refusal *fault.Error, result any) error {
	var op string
	if a.command != nil {
		_, op, _ = strings.Cut(a.command.CommandPath(), " ")
	}
	var members []expr.Member
	for _, part := range []any{envelope{refusal == nil, op, refusal}, result} {
		encoded, err := schema.Marshal(part)
		if err != nil {
			return err
		}
		for key, value := range expr.Raw(string(encoded)).Members() {
			members = append(members, expr.Member{Key: key, Value: value})
		}
	}
	// In a CI log, "##[" would start a workflow command.
	object := bytes.ReplaceAll([]byte(expr.Object(members...).Raw()), []byte("##["), []byte(`#\u0023[`))
	_, err := a.Stdout.Write(append(bytes.ToValidUTF8(object, []byte("\uFFFD")), '\n'))
	return err
}
