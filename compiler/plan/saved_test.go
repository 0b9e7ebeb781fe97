package plan_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"ravi/compiler/plan"
	"ravi/schema"
	"ravi/schema/fault"
)

func savedPlan(t *testing.T) (*plan.Saved, []byte) {
	project := compile(t, manyJobs(100, "r", "a<b>é"))
	project.Manifest.Jobs, project.Manifest.Routines = project.Manifest.Jobs[:1], project.Manifest.Routines[:1]
	p, _ := plan.Diff(plan.Input{After: project.Bundle, Now: now()})
	saved := &plan.Saved{Format: plan.SavedFormat, StoreID: "store", Revision: 3, Bundle: project.Bundle, Plan: p}
	var file bytes.Buffer
	if err := saved.Write(&file); err != nil {
		t.Fatal(err)
	}
	return saved, file.Bytes()
}

func TestASavedPlanComesBackWhole(t *testing.T) {
	want, file := savedPlan(t)
	got, err := plan.Read(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(plan.Note{}), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestADamagedPlanIsRefused(t *testing.T) {
	_, file := savedPlan(t)
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(file)-2).Draw(t, "at")
		damaged := bytes.Clone(file)
		// Flipping the case of a key of the envelope leaves its meaning as it was.
		if damaged[at] ^= rapid.SampledFrom([]byte{1, 2, 4, 8, 16, 64, 128}).Draw(t, "bit"); rapid.Bool().Draw(t, "cut") {
			damaged = file[:at]
		}
		if _, err := plan.Read(bytes.NewReader(damaged)); err == nil || fault.Of(err).Code != fault.InvalidInput {
			t.Fatalf("got %v", err)
		}
	})
}

func TestReadNamesTheCause(t *testing.T) {
	_, file := savedPlan(t)
	sealed := func(content string) string {
		return `{"raviPlan":1,"sha256":"` + schema.Digest([]byte(content)) + `","content":` + content + "}"
	}
	for content, want := range map[string]string{
		"":                   "not a saved plan",
		"PK\x03\x04 tfplan":  "not a saved plan",
		`{"success": true}`:  "not a saved plan",
		string(file[:200]):   "cut short",
		sealed(`{}`):         "incomplete",
		sealed(`{"more":1}`): "another release",
		sealed(`{"plan":{},"bundle":{"manifest":{"format":99}}}`):        "format 99",
		strings.Replace(string(file), `"revision":3`, `"revision":4`, 1): "changed since it was written",
		strings.Replace(string(file), `"raviPlan":1`, `"raviPlan":2`, 1): "has format 2",
	} {
		if _, err := plan.Read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}
