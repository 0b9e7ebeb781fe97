package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"ravi/schema"
	"ravi/schema/fault"
)

// SavedFormat is the version of a saved plan's form.
const SavedFormat = 1

const (
	savedMagic = `{"raviPlan":`
	// largestSaved is far above what the limits on a project let a plan reach.
	largestSaved = 1 << 30
)

// Saved is a plan with everything that it takes to apply it. It holds the
// project's own text, so its file should be as private as the project.
type Saved struct {
	// Format is filled in by Write.
	Format int `json:"-"`
	// StoreID and Revision say where the plan holds: anywhere else it is stale.
	StoreID  string `json:"storeId"`
	Revision int    `json:"revision"`
	// Commit is the one that the project's files came from.
	Commit string        `json:"commit,omitempty"`
	Bundle schema.Bundle `json:"bundle"`
	Plan   *Plan         `json:"plan"`
}

// envelope shows whether its content is as it was written.
type envelope struct {
	Format  int             `json:"raviPlan"`
	Digest  string          `json:"sha256"`
	Content json.RawMessage `json:"content"`
}

// Write saves the plan, as one line of JSON.
func (s *Saved) Write(w io.Writer) error {
	content, err := schema.Marshal(s)
	if err != nil {
		return fmt.Errorf("saving the plan: %w", err)
	}
	_, err = fmt.Fprintf(w, "%s%d,\"sha256\":%q,\"content\":%s}\n", savedMagic, SavedFormat, schema.Digest(content), content)
	return err
}

// Read returns what Write saved.
func Read(r io.Reader) (*Saved, error) {
	start := make([]byte, len(savedMagic))
	n, err := io.ReadFull(r, start)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("reading the saved plan: %w", err)
	}
	if string(start[:n]) != savedMagic {
		return nil, unusable("the file is not a saved plan")
	}
	rest, err := io.ReadAll(io.LimitReader(r, largestSaved))
	if err != nil {
		return nil, fmt.Errorf("reading the saved plan: %w", err)
	}
	var sealed envelope
	err = json.Unmarshal(append(start, rest...), &sealed)
	switch {
	case err != nil:
		return nil, unusable("the saved plan is cut short or damaged: %v", err)
	case sealed.Format != SavedFormat:
		return nil, unusable("the saved plan has format %d, and this ravi reads format %d", sealed.Format, SavedFormat)
	case sealed.Digest != schema.Digest(sealed.Content):
		return nil, unusable("the saved plan is damaged: it has changed since it was written")
	}
	return open(sealed)
}

func open(sealed envelope) (*Saved, error) {
	saved := Saved{Format: sealed.Format}
	decoder := json.NewDecoder(bytes.NewReader(sealed.Content))
	// What a later release adds would otherwise be dropped without a word.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&saved); err != nil {
		return nil, unusable("the saved plan is from another release of ravi: %v", err)
	}
	if saved.Plan == nil || saved.Bundle.Manifest == nil {
		return nil, unusable("the saved plan is incomplete")
	}
	if err := saved.Bundle.Manifest.CheckFormat(); err != nil {
		return nil, unusable("the saved plan is from another release of ravi: %v", err)
	}
	return &saved, nil
}

func unusable(format string, args ...any) error {
	return fault.New(fault.InvalidInput, format, args...).Try("Save it again with ravi plan --out FILE.")
}
