package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ravi/runtime/api"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// stdinName stands for the standard input where a file is asked for.
const stdinName = "-"

// withInput gives read the text of a file or of the standard input, and names it in an error.
func (a *app) withInput(path string, read func(io.Reader) error) error {
	source, name := a.Stdin, "standard input"
	if path != stdinName {
		file, err := os.Open(path)
		if err != nil {
			return fault.New(fault.InvalidInput, "%v", err)
		}
		defer file.Close()
		source, name = file, path
	}
	if err := read(transform.NewReader(source, unicode.BOMOverride(transform.Nop))); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// momentFlag reads a time, or a duration that counts back from now.
type momentFlag struct{ *time.Time }

func (f momentFlag) Type() string   { return "time" }
func (f momentFlag) String() string { return clock(*f.Time) }

func (f momentFlag) Set(text string) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			*f.Time = at
			return nil
		}
	}
	ago, err := expr.ParseDuration(text)
	if err != nil {
		return usage("write how long ago, as 90m or 7d, or a time, as 2027-03-01 or 2027-03-01T09:00:00-03:00")
	}
	*f.Time = api.WallClock().Add(-ago)
	return nil
}

// readAtMost reads all of an input, or refuses it.
func readAtMost(source io.Reader, mostMiB int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(source, mostMiB<<20+1))
	if int64(len(text)) > mostMiB<<20 {
		return nil, fault.New(fault.LimitExceeded, "it is over the limit of %d MiB", mostMiB)
	}
	return text, err
}
