package ui_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestOnlyThePageReachesTheRecords(t *testing.T) {
	base, token, _ := strings.Cut(newSite(t).address, "#")
	for _, c := range []struct {
		token, origin, host string
		want                int
	}{{token, "", "", 200}, {"", "", "", 401}, {"guess", "", "", 401}, {token, "https://evil.example", "", 403}, {token, "", "evil.example", 403}} {
		req, err := http.NewRequest(http.MethodPost, base+"api/list", strings.NewReader("{}"))
		check(t, err)
		req.Header, req.Host = http.Header{"Authorization": {"Bearer " + c.token}, "Origin": {c.origin}}, c.host
		resp, err := http.DefaultClient.Do(req)
		check(t, err)
		resp.Body.Close()
		if resp.StatusCode != c.want {
			t.Errorf("%+v gets %d", c, resp.StatusCode)
		}
	}
}
