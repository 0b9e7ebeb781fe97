package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

// readAtMost reads all of an input, or refuses it.
func readAtMost(source io.Reader, mostMiB int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(source, mostMiB<<20+1))
	if int64(len(text)) > mostMiB<<20 {
		return nil, fault.New(fault.LimitExceeded, "it is over the limit of %d MiB", mostMiB)
	}
	return text, err
}
