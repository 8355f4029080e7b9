package link

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"wilco/server/internal/wake"
	"wilco/server/internal/watch"
)

const entrySuffix = ".json"

// An entry says where a window's server listens. It may outlive the server; only a connection proves one.
type entry struct {
	Workspace string `json:"workspace"`
	Socket    string `json:"socket"`
}

// A registry is the folder of entries, as the server with that key sees it.
type registry struct{ dir, key string }

func (r registry) own() string { return filepath.Join(r.dir, r.key+entrySuffix) }

func (r registry) add(e entry) error { return putJSON(r.own(), r.key, e) }

// putJSON renames a file into place, so that no reader sees half of it. Key is the writing server's.
func putJSON(path, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), key+".partial")
	if err := os.WriteFile(partial, data, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func (r registry) remove() { _ = os.Remove(r.own()) }

// all returns the entries of the other servers.
func (r registry) all() (entries []entry) {
	files, _ := os.ReadDir(r.dir)
	for _, file := range files {
		path := filepath.Join(r.dir, file.Name())
		if path == r.own() || filepath.Ext(path) != entrySuffix {
			continue
		}
		var e entry
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &e) == nil && e.Workspace != "" && e.Socket != "" {
			entries = append(entries, e)
		}
	}
	return entries
}

// watch returns a function that passes on all the entries whenever one may have come since, until ctx ends.
func (r registry) watch(watcher *watch.Watcher) (follow func(ctx context.Context, found func(entry))) {
	changed := make(chan struct{}, 1)
	folder := watcher.Subscribe(func(path string) {
		if path == watch.Anything || filepath.Ext(path) == entrySuffix {
			wake.Signal(changed)
		}
	})
	folder.Set(r.dir)
	return func(ctx context.Context, found func(entry)) {
		defer folder.Set()
		for {
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
			folder.Set(r.dir)
			for _, e := range r.all() {
				found(e)
			}
		}
	}
}
