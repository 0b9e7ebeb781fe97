package api

import (
	"context"
	"slices"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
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
		if revision := tx.CurrentRevision(in.Project); revision != nil {
			running.Revision, running.IsSame = revision.Number, revision.Digest == in.Digest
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
