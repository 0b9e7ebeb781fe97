package schema_test

import (
	"slices"
	"testing"

	"ravi/schema"
)

func TestTakeoversNeedAnUnmanagedJobAndAFreeAddress(t *testing.T) {
	withJobs := func(project string, addresses ...string) *schema.Manifest {
		m := &schema.Manifest{Project: project}
		for _, address := range addresses {
			m.Jobs = append(m.Jobs, schema.Job{Address: address})
		}
		m.Sort()
		return m
	}
	adHoc := withJobs(schema.AdHocProject, "a", "b", "c", "d", "e")
	before, after := withJobs("p", "r.kept", "r.old"), withJobs("p", "r.kept", "r.moved", "r.new", "r.other")
	taken := schema.Move{From: "adhoc/a", To: "r.new"}
	after.Moves = []schema.Move{
		taken, {From: "adhoc/b", To: "r.new"}, {From: "adhoc/c", To: "r.kept"}, {From: "adhoc/d", To: "r.moved"},
		{From: "adhoc/e", To: "r.none"}, {From: "adhoc/gone", To: "r.other"}, {From: "e", To: "r.other"}, {From: "r.old", To: "r.moved"},
	}
	got := schema.Takeovers(before, after, adHoc, schema.Renamed(before, after))
	if want := []schema.Takeover{{Move: taken, Job: adHoc.Job("a")}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
