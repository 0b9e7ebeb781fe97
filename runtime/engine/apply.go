package engine

import (
	"cmp"
	"fmt"

	"ravi/internal/phrase"
	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/schedule"
)

// Application is a request to make a project match a manifest.
type Application struct {
	Bundle schema.Bundle `json:"bundle"`
	// StoreID and Revision say what the plan was made against. StoreID is empty
	// where there was no store yet.
	StoreID  string `json:"storeId"`
	Revision int    `json:"revision"`
	Author   string `json:"author"`
	Commit   string `json:"commit,omitempty"`
	Summary  string `json:"summary"`
}

// CheckFresh refuses a plan that was not made against this store and the project's current revision.
func (a Application) CheckFresh(storeID string, current int) error {
	switch {
	case a.StoreID != "" && a.StoreID != storeID:
		return fault.New(fault.PlanStale, "the plan was made for another store").Try("Plan again.")
	case a.Revision != current:
		return fault.New(fault.PlanStale, "the plan was made against revision %d of %s, which is now at revision %d",
			a.Revision, a.Bundle.Manifest.Project, current).Try("Plan again, and review what changed.")
	}
	return nil
}

// Apply makes a new revision of a project, whole or not at all.
func (t *Turn) Apply(a Application) (store.Revision, error) {
	m := a.Bundle.Manifest
	if err := t.checkApplication(a); err != nil {
		return store.Revision{}, err
	}
	tr := newTransition(t.tx, t.world, m)
	if misfits := tr.misfits(t.tx); len(misfits) > 0 {
		first := misfits[0]
		return store.Revision{}, fault.New(fault.InvalidConfig, "%s does not fit %s, such as %s: %s",
			first.Address, phrase.Count(int64(first.Rows), "stored row"), first.Row, first.Reason).Try("Correct those rows, then apply again.")
	}
	before, inHand := t.world, map[string]*schema.Manifest{}
	revision := t.addRevision(m, a, inHand)
	if len(tr.takenOver) > 0 {
		a.Summary = fmt.Sprintf("%s taken over by %s", phrase.Count(int64(len(tr.takenOver)), "job"), m.Project)
		t.addRevision(tr.adHocRemainder(), a, inHand)
	}
	for hash, content := range a.Bundle.Blobs {
		t.tx.AddBlob(hash, content)
	}
	tr.nameJobs(t.tx)
	tr.reshapeBases(t.tx)
	t.world = t.worlds.At(t.tx, inHand)
	for _, job := range t.world.Jobs {
		if old := before.Job(job.ID); old == nil || old.Project.Manifest != job.Project.Manifest {
			t.adopt(old, job, a.Author)
		}
	}
	for _, old := range before.Jobs {
		if t.world.Job(old.ID) == nil {
			t.retire(old)
		}
	}
	return revision, nil
}

func (t *Turn) checkApplication(a Application) error {
	m := a.Bundle.Manifest
	if m == nil || m.Project == "" {
		return fault.New(fault.InvalidConfig, "there is no project to apply")
	}
	current := 0
	if project := t.world.Project(m.Project); project != nil {
		current = project.Revision.Number
	}
	if err := a.CheckFresh(t.tx.Control.StoreID, current); err != nil {
		return err
	}
	if err := cmp.Or(m.Check(), t.checkBlobs(a.Bundle), checkSchedules(m)); err != nil {
		return fault.New(fault.InvalidConfig, "%v", err)
	}
	return nil
}

func (t *Turn) checkBlobs(b schema.Bundle) error {
	known := map[string]bool{}
	for hash, content := range b.Blobs {
		if known[hash] = schema.Digest(content) == hash; !known[hash] {
			return fmt.Errorf("the content of shipped file %s is damaged", hash)
		}
	}
	for file := range b.Manifest.Files() {
		if known[file.Hash] = known[file.Hash] || t.tx.HasBlob(file.Hash); !known[file.Hash] {
			return fmt.Errorf("the content of %s is missing", file.Path)
		}
	}
	return nil
}

// checkSchedules refuses what would later stop the runner, whoever compiled it.
func checkSchedules(m *schema.Manifest) error {
	for _, b := range m.Bases {
		if _, err := schedule.Zone(b.Timezone); err != nil {
			return fmt.Errorf("base %s: %w", b.Name, err)
		}
	}
	for i := range m.Jobs {
		job := &m.Jobs[i]
		_, err := schedule.Zone(job.Timezone)
		if err == nil && job.Kind != schema.Trigger {
			_, err = schedule.Of(job, job.At)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", job.Address, err)
		}
	}
	return nil
}

func (t *Turn) addRevision(m *schema.Manifest, a Application, inHand map[string]*schema.Manifest) store.Revision {
	encoded, err := m.Encode()
	t.tx.Spoil(err)
	revision := store.Revision{
		Project: m.Project, Number: 1, Digest: schema.Digest(encoded),
		At: t.Now, Author: a.Author, Commit: a.Commit, Summary: a.Summary,
	}
	if project := t.world.Project(m.Project); project != nil {
		revision.Number += project.Revision.Number
	}
	t.tx.AddRevision(&revision, encoded)
	inHand[revision.Digest] = m
	t.newGeneration(fmt.Sprint(revision))
	return revision
}

// newGeneration derives the next from what changed, so that a world which was
// cached for a transaction that then failed is never taken for another.
func (t *Turn) newGeneration(change string) {
	t.tx.Control.Generation = schema.Digest([]byte(t.tx.Control.Generation + change))[:32]
}

// SetSubscribed says whether a base's changes go out on the bus with no trigger listening.
func (t *Turn) SetSubscribed(table *base.Table, subscribed bool) {
	stored := table.Base
	stored.Subscribed = subscribed
	t.tx.SaveBase(&stored)
	t.newGeneration(fmt.Sprint(stored))
	t.world = t.worlds.At(t.tx, nil)
}
