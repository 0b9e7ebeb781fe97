package main_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/schema/expr"
)

const storesDir = "testdata/stores"

func TestAStoreOfEachFormatOpensWhole(t *testing.T) {
	t.Parallel()
	stores, _ := filepath.Glob(storesDir + "/format-*.db")
	migrations, _ := filepath.Glob("../../runtime/store/migrations/*.sql")
	if len(stores) == 0 || len(stores) != len(migrations) {
		t.Fatalf("there are %d formats and %d stores: run %s/write.sh", len(migrations), len(stores), storesDir)
	}
	for _, path := range stores {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			h := ravitest.New(t, nil)
			if err := errors.Join(os.CopyFS(h.Dir, os.DirFS(storesDir+"/project")), os.Mkdir(h.State, 0o700),
				os.WriteFile(filepath.Join(h.State, "ravi.db"), []byte(readFile(t, path)), 0o600)); err != nil {
				t.Fatal(err)
			}
			answers := slices.Collect(strings.Lines(readFile(t, strings.TrimSuffix(path, ".db")+".jsonl")))
			for i, question := range slices.Collect(strings.Lines(readFile(t, storesDir+"/questions.txt"))) {
				wantKept(t, strings.TrimSpace(question), expr.Raw(strings.TrimSpace(answers[i])), h.JSON(strings.Fields(question)...))
			}
			h.Run("plan", "--check")
			goOnFromStored(t, h)
		})
	}
}

// wantKept lets an answer gain members, and leaves out what depends on today's date.
func wantKept(t *testing.T, path string, then, now expr.Value) {
	t.Helper()
	switch then.Kind() {
	case expr.KindObject:
		for name, value := range then.Members() {
			if !strings.HasPrefix(name, "next") {
				wantKept(t, path+"."+name, value, now.Get(name))
			}
		}
	case expr.KindList:
		items := slices.Collect(then.Items())
		for i, item := range append(items, expr.Value{}) {
			wantKept(t, path+"."+strconv.Itoa(i), item, now.Get(strconv.Itoa(i)))
		}
	default:
		if then.Raw() != now.Raw() {
			t.Errorf("%s was %s, and is %s", path, then.Raw(), now.Raw())
		}
	}
}

// goOnFromStored wants the queue worked, the shipped script there, and every key still known.
func goOnFromStored(t *testing.T, h *ravitest.Home) {
	h.Serve()
	for _, key := range []string{"pruned", "done", "doubted", "queued", "new"} {
		h.Run("emit", "shop.order", "--data", `{"n": "`+key+`", "outcome": "ok"}`)
	}
	doubted := h.JSON("runs", "list", "--state", "unknown").Get("items", "0", "id").String()
	h.Run("runs", "resolve", doubted, "--done", "--execute")
	h.AwaitTotal(6, "bases", "rows", "query", "orders")
	if got := h.JSON("triggers", "show", "orders.take").Get("trigger", "counters").Raw(); got != `{"runs":6,"duplicate":4}` {
		t.Errorf("the job counts %s", got)
	}
}
