package schema

import (
	"encoding/json"
	"testing"
	"time"
)

func TestDurationIsTextInJSON(t *testing.T) {
	var d Duration
	if err := json.Unmarshal([]byte(`"36h"`), &d); err != nil || d.Std() != 36*time.Hour {
		t.Fatalf("got %v, %v", d, err)
	}
	if encoded, err := json.Marshal(d); err != nil || string(encoded) != `"1d12h"` {
		t.Errorf("got %s, %v", encoded, err)
	}
	if err := json.Unmarshal([]byte(`"soon"`), &d); err == nil {
		t.Errorf("soon reads as %v", d)
	}
}
