package api

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// Running is the running state of a project, as a plan needs it.
type Running struct {
	// StoreID is empty where there is no store yet, and Revision zero for a new project.
	StoreID  string `json:"storeId"`
	Revision int    `json:"revision"`
	// IsSame says that the manifest is the one that runs. Before is then left out.
	IsSame bool `json:"isSame"`
	// Before has the contents of only those files that the new manifest does not ship.
	Before schema.Bundle `json:"before"`
	// AdHoc is the unmanaged jobs, where the manifest takes one over.
	AdHoc  *schema.Manifest `json:"adHoc,omitempty"`
	Impact schema.Impact    `json:"impact"`
}

type reviewRequest struct {
	Project string   `json:"project"`
	Digest  string   `json:"digest"`
	Topics  []string `json:"topics"`
	// Manifest is sent only once Digest has proved to be news.
	Manifest *schema.Manifest `json:"manifest,omitempty"`
}

// Review returns what a manifest is to be compared with.
func Review(ctx context.Context, c *Client, m *schema.Manifest) (Running, error) {
	encoded, err := m.Encode()
	if err != nil {
		return Running{}, err
	}
	request := reviewRequest{Project: m.Project, Digest: schema.Digest(encoded)}
	for i := range m.Jobs {
		if topic := m.Jobs[i].Topic; topic != "" {
			request.Topics = append(request.Topics, topic)
		}
	}
	slices.Sort(request.Topics)
	request.Topics = slices.Compact(request.Topics)
	running, err := review.Call(ctx, c, request)
	if err != nil || running.IsSame {
		return running, err
	}
	request.Manifest = m
	return review.Call(ctx, c, request)
}

var review = Op[reviewRequest, Running]{name: "plan", role: RolePlan, do: func(c *call, in reviewRequest) (running Running, err error) {
	if in.Manifest != nil {
		if err := in.Manifest.Check(); err != nil {
			return running, fault.New(fault.InvalidConfig, "%v", err)
		}
	}
	// With no change no world is loaded, which is most of a plan's time.
	err = c.Store.Read(c.ctx, func(tx *store.Tx) error {
		for _, revision := range tx.CurrentRevisions() {
			if revision.Project == in.Project {
				running.Revision, running.IsSame = revision.Number, revision.Digest == in.Digest
			}
		}
		if in.Manifest != nil && !running.IsSame {
			running.compare(tx, c, in.Manifest)
		}
		if !c.isStandIn {
			running.StoreID = tx.Control.StoreID
		}
		running.Impact.NoDaemon, running.Impact.Intake = tx.Control.NoDaemon, map[string]schema.IntakeKind{}
		for _, intake := range tx.Intakes() {
			if intake.Kind != "" {
				running.Impact.Intake[intake.Pattern] = intake.Kind
			}
		}
		return nil
	})
	if err == nil && c.Runner != nil && in.Manifest != nil {
		running.askIntakeKinds(c, in.Topics)
	}
	return running, err
}}

func (r *Running) compare(tx *store.Tx, c *call, m *schema.Manifest) {
	world := c.Worlds.At(tx, nil)
	r.Impact = world.Impact(tx, m, c.Now(), c.limit)
	if adHoc := world.Project(schema.AdHocProject); adHoc != nil && slices.ContainsFunc(m.Moves, schema.Move.IsTakeover) {
		r.AdHoc = adHoc.Manifest
	}
	if project := world.Project(m.Project); project != nil {
		r.Before = bundleOf(tx, project.Manifest, m)
	}
}

func (r *Running) askIntakeKinds(c *call, topics []string) {
	for _, topic := range topics {
		if r.Impact.Intake[topic] != "" {
			continue
		}
		kind, err := c.Runner.IntakeKind(c.ctx, topic)
		if err != nil {
			// A plan does not wait for a server that is down.
			return
		}
		r.Impact.Intake[topic] = kind
	}
}

// bundleOf adds to a manifest the files that it ships and another does not.
func bundleOf(tx *store.Tx, m, other *schema.Manifest) schema.Bundle {
	bundle, had := schema.Bundle{Manifest: m, Blobs: map[string][]byte{}}, map[string]bool{}
	for file := range other.Files() {
		had[file.Hash] = true
	}
	for file := range m.Files() {
		if !had[file.Hash] {
			bundle.Blobs[file.Hash], had[file.Hash] = tx.Blob(file.Hash)
		}
	}
	return bundle
}

// Apply makes a new revision, recorded under the caller's name. It returns once
// a running runner follows it.
var Apply = Op[engine.Application, store.Revision]{name: "apply", role: RoleApply, creates: true, hasOwnRecord: true, do: apply}

func apply(c *call, in engine.Application) (store.Revision, error) {
	in.Author = c.by.Actor.ID
	revision, err := write(c, func(t *engine.Turn) (store.Revision, error) { return t.Apply(in) })
	if err == nil {
		c.AwaitIntake(c.ctx)
	}
	return revision, err
}

// RevisionsRequest asks for the revisions of one project or, with none named, of all.
type RevisionsRequest struct {
	Project string `json:"project,omitempty"`
	Page
}

// Revisions lists applies, newest first.
var Revisions = Op[RevisionsRequest, List[*store.Revision]]{name: "revisions", role: RoleRead,
	do: func(c *call, in RevisionsRequest) (List[*store.Revision], error) {
		var all []*store.Revision
		err := c.Store.Read(c.ctx, func(tx *store.Tx) error {
			for _, current := range tx.CurrentRevisions() {
				if in.Project == "" || in.Project == current.Project {
					all = append(all, tx.Revisions(current.Project)...)
				}
			}
			if in.Project != "" && len(all) == 0 {
				_, err := findProject(tx, in.Project)
				return err
			}
			return nil
		})
		slices.SortStableFunc(all, func(a, b *store.Revision) int { return b.At.Compare(a.At) })
		return pageOf(all, in.Page, func(r *store.Revision) *store.Revision { return r }), err
	}}

// findProject returns a project's current revision. With no name it takes the
// only project that came from files.
func findProject(tx *store.Tx, name string) (*store.Revision, error) {
	var names []string
	var found []*store.Revision
	for _, current := range tx.CurrentRevisions() {
		names = append(names, current.Project)
		if current.Project == name || name == "" && current.Project != schema.AdHocProject {
			found = append(found, current)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fault.New(fault.Ambiguous, "the store holds %s", strings.Join(names, ", ")).Suggest(names).Try("Name one with --project.")
	case name == "":
		return nil, fault.New(fault.ProjectNotFound, "no project was applied to this store").Try("Apply one with: ravi apply")
	}
	return nil, fault.New(fault.ProjectNotFound, "there is no project %q", name).Suggest(suggest.Nearest(name, names)).Try("List them with: ravi revisions")
}

// RevisionRequest names a revision. Number zero is the one before the current.
type RevisionRequest struct {
	Project string `json:"project,omitempty"`
	Number  int    `json:"number,omitempty"`
}

// Earlier is a revision, ready to be applied again.
type Earlier struct {
	Number int    `json:"number"`
	Commit string `json:"commit,omitempty"`
	// Current is the revision that Bundle's moves lead back from.
	Current int           `json:"current"`
	Bundle  schema.Bundle `json:"bundle"`
}

// RevisionBundle returns an earlier revision, with the moves that lead back to
// it, so that a rollback repeats no finished work.
var RevisionBundle = Op[RevisionRequest, Earlier]{name: "revision", role: RolePlan, do: func(c *call, in RevisionRequest) (earlier Earlier, err error) {
	err = c.Store.Read(c.ctx, func(tx *store.Tx) error {
		current, err := findProject(tx, in.Project)
		if err != nil {
			return err
		}
		if earlier.Number = in.Number; in.Number == 0 {
			earlier.Number = current.Number - 1
		}
		if in.Number == 0 && current.Number == 1 {
			return fault.New(fault.RevisionNotFound, "%s is at its first revision, so there is none to go back to", current.Project)
		}
		if earlier.Number < 1 || earlier.Number > current.Number {
			return fault.New(fault.RevisionNotFound, "%s has revisions 1 to %d, and no revision %d", current.Project, current.Number, earlier.Number).
				Try("List them with: ravi revisions")
		}
		earlier.Current = current.Number
		for _, revision := range tx.Revisions(current.Project) {
			if revision.Number == earlier.Number {
				earlier.Commit = revision.Commit
			}
		}
		m, err := wayBack(tx, current, earlier.Number)
		if err == nil {
			earlier.Bundle = bundleOf(tx, m, &schema.Manifest{})
		}
		return err
	})
	return earlier, err
}}

func wayBack(tx *store.Tx, current *store.Revision, number int) (*schema.Manifest, error) {
	target, err := schema.Decode(tx.Manifest(current.Project, number))
	if err != nil || number == current.Number {
		return target, err
	}
	// origins maps each address that was moved since to the one it had then.
	origins, before := schema.Renames{}, target
	for next := number + 1; next <= current.Number; next++ {
		after, err := schema.Decode(tx.Manifest(current.Project, next))
		if err != nil {
			return nil, err
		}
		for from, to := range schema.Renamed(before, after) {
			origins[to] = origins.To(from)
			delete(origins, from)
		}
		before = after
	}
	target.Moves, target.HandEdits = nil, nil
	for now, then := range origins {
		if now != then {
			target.Moves = append(target.Moves, schema.Move{From: now, To: then})
		}
	}
	target.Sort()
	return target, nil
}

// BackupRequest names the file to write, on the store's machine.
type BackupRequest struct {
	Path string `json:"path"`
}

// Backup writes a consistent copy of the store to a new file.
var Backup = Op[BackupRequest, None]{name: "backup", role: RoleOwner, do: func(c *call, in BackupRequest) (None, error) {
	switch {
	case c.isStandIn:
		return None{}, fault.New(fault.ProjectNotFound, "there is no store to back up").Try("Check --state.")
	case !filepath.IsAbs(in.Path):
		return None{}, fault.New(fault.InvalidInput, "the path of a backup must be absolute")
	}
	err := c.Store.Backup(c.ctx, in.Path)
	if errors.Is(err, fs.ErrExist) {
		return None{}, fault.New(fault.Conflict, "%s is there already, and a backup overwrites nothing", in.Path).Try("Give it a new name.")
	}
	return None{}, err
}}
