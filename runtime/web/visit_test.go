package web

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestPagerStaysWithinItsList(t *testing.T) {
	for offset, want := range map[string][2]int{
		"": {1, 50}, "-1": {1, 50}, "50": {51, 70}, "70": {70, 70}, "9223372036854775807": {70, 70},
	} {
		v := visit{r: httptest.NewRequest(http.MethodGet, "/?offset="+offset, nil)}
		if p := v.pager(70); [2]int{p.From, p.To} != want {
			t.Errorf("offset %q shows %d to %d, want %v", offset, p.From, p.To, want)
		}
	}
}
