// Package importer writes routine files for jobs that live elsewhere: in the
// Ravi daemon, in a crontab, or among a store's unmanaged jobs. It compiles what
// it writes, and reports each job that would not mean the same.
package importer

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"ravi/compiler"
	"ravi/schema"
	"ravi/schema/fault"
)

// Entry is one job of a source, and what became of it.
type Entry struct {
	// Source says where the job was, as in "trigger 4be1a90c of the Ravi daemon".
	Source string `json:"source"`
	Name   string `json:"name"`
	// Address is empty, and Skipped gives the reason, for a job that was not carried over.
	Address string `json:"address,omitempty"`
	Skipped string `json:"skipped,omitempty"`
	// Notes say what a person should check.
	Notes []string `json:"notes,omitempty"`
	// SwitchOff and SwitchOn are the shell lines that stop and restart the old job.
	SwitchOff string `json:"switchOff,omitempty"`
	SwitchOn  string `json:"switchOn,omitempty"`

	job schema.Job
	// movedFrom is the address of an unmanaged job.
	movedFrom string
}

func (e *Entry) note(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

// holdBack imports a job switched off.
func (e *Entry) holdBack(format string, args ...any) {
	e.job.Disabled, e.SwitchOff, e.SwitchOn = true, "", ""
	e.note("Disabled: "+format, args...)
}

func (e *Entry) skip(format string, args ...any) {
	e.Skipped, e.Address, e.Notes, e.SwitchOff, e.SwitchOn = fmt.Sprintf(format, args...), "", nil, "", ""
}

// Machine is what the old jobs took from the machine that they ran on.
type Machine struct {
	// Zone is for a schedule that names none.
	Zone       string
	User, Home string
	// IsUser reports whether a word names a user and no program.
	IsUser func(word string) bool
	// SystemCrontab says that a crontab has a user column.
	SystemCrontab bool
}

// Read returns the jobs in some files, each the daemon's JSON or a crontab, with no BOM.
func Read(files []compiler.File, on Machine) ([]*Entry, error) {
	var entries []*Entry
	lists := daemonLists{zone: on.Zone, seen: map[string]bool{}, got: map[string]int{}, total: map[string]int{}}
	for _, file := range files {
		text := file.Content
		var found []*Entry
		var err error
		switch trimmed := bytes.TrimSpace(text); {
		case !utf8.Valid(text):
			err = fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", firstBadLine(text))
		case bytes.HasPrefix(trimmed, []byte("{")) || bytes.HasPrefix(trimmed, []byte("[")):
			found, err = lists.read(trimmed)
		default:
			found, err = readCrontab(file.Name, string(text), on)
		}
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "%s: %v", file.Name, err)
		}
		entries = append(entries, found...)
	}
	return entries, lists.checkWhole()
}

func firstBadLine(text []byte) int {
	return 1 + slices.IndexFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
}

// Unmanaged returns the jobs that were added by command, to be taken over with their history.
func Unmanaged(m *schema.Manifest) []*Entry {
	entries := make([]*Entry, len(m.Jobs))
	for i, job := range m.Jobs {
		from := schema.AdHocProject + "/" + job.Address
		entries[i] = &Entry{Source: "the unmanaged job " + from, Name: job.DisplayName(), job: job, movedFrom: from}
	}
	return entries
}
