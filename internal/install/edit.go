package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"memorize/internal/client"
	"memorize/internal/config"
)

// atomically leaves the client's files as they were if edit fails.
func (r *Registration) atomically(edit func() error) error {
	before := map[*file]string{}
	for _, f := range []*file{r.serverFile, r.hookFile, r.formerFile} {
		if f != nil {
			before[f] = f.text
		}
	}
	err := edit()
	if err == nil {
		return nil
	}
	for f, text := range before {
		f.text = text
	}
	return err
}

// register makes the hooks do exactly jobs, and puts our server in place of any earlier one.
func (r *Registration) register(l launcher, flags config.Flags, jobs []client.Job) error {
	words := l.words(flags, "hook", r.client.Name)
	if err := r.setHooks(jobs, words, l.hookCommand(dialectOf(r.client), words)); err != nil {
		return err
	}
	old := r.entry
	if old == nil {
		old = r.former
	}
	if r.former != nil {
		if err := r.setServer(r.formerFile, predecessorName, nil); err != nil {
			return err
		}
	}
	words = l.words(flags)
	if port := valueOf(slices.Concat(r.Server, r.former.words()), "hook-port"); isNumber(port) {
		words = append(words, "--hook-port", port)
	}
	want := renew(old, r.client.Servers, l.serverCommand(words))
	if sameJSON(want, r.entry) {
		return nil
	}
	return r.setServer(r.serverFile, serverName, want)
}

func isNumber(s string) bool {
	_, err := strconv.Atoi(s)
	return err == nil
}

// reduce leaves the hooks of jobs, and the server if it is needed.
func (r *Registration) reduce(jobs []client.Job, needsServer bool) error {
	if err := r.setHooks(jobs, r.Hook, r.hookCommand); err != nil {
		return err
	}
	if needsServer || r.entry == nil || r.entry.atURL() { // one at a URL is not ours
		return nil
	}
	return r.setServer(r.serverFile, serverName, nil)
}

func (r *Registration) setServer(f *file, name string, e entry) (err error) {
	f.text, err = f.withServer(r.client.Servers.Key, name, e)
	if err != nil {
		return unparsed(f.path, err)
	}
	return nil
}

func (r *Registration) setHooks(jobs []client.Job, words []string, command string) (err error) {
	f := r.hookFile
	switch layout := r.client.Hooks.Layout; {
	case f == nil:
	case layout == client.Tables:
		f.text, err = writeTOMLHooks(f.text, r.wanted(jobs, command))
	case layout != client.Plugin:
		f.text, err = writeJSONHooks(f.text, layout, r.wanted(jobs, command))
	case stripPlugin(f.text) == "":
		f.text = writePlugin(pluginSettings{words, jobs})
	case len(jobs) > 0:
		return fmt.Errorf("%s is not ours, so it is left alone; rename it", f.path)
	}
	if err != nil {
		return unparsed(f.path, err)
	}
	return nil
}

func (r *Registration) wanted(jobs []client.Job, command string) (all []hook) {
	for _, e := range r.client.Hooks.Events {
		if slices.Contains(jobs, e.Moment.Job()) {
			handler := r.client.Hooks.Handler(command)
			if e.Moment == client.End {
				handler.Timeout = cmp.Or(r.client.Hooks.EndSeconds, handler.Timeout)
			}
			all = append(all, hook{e.Name, e.Matcher, handler})
		}
	}
	return all
}

func sameJSON(a, b any) bool {
	x, _ := json.Marshal(a) // both came from JSON or TOML
	y, _ := json.Marshal(b)
	return string(x) == string(y)
}
