package link

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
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

// add renames the entry into place, so that no reader sees half of it.
func (r registry) add(e entry) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	partial := filepath.Join(r.dir, r.key+".partial")
	if err := os.WriteFile(partial, data, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, r.own())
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

func (r registry) watch() (*fsnotify.Watcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	if err := watcher.Add(r.dir); err != nil {
		watcher.Close()
		return nil, err
	}
	return watcher, nil
}

// follow passes on all the entries whenever one may have come, until ctx ends.
func (r registry) follow(ctx context.Context, watcher *fsnotify.Watcher, found func(entry)) {
	defer watcher.Close()
	for {
		select {
		case event := <-watcher.Events:
			if !event.Has(fsnotify.Create) || filepath.Ext(event.Name) != entrySuffix {
				continue
			}
		case <-watcher.Errors: // Events were lost.
		case <-ctx.Done():
			return
		}
		for _, e := range r.all() {
			found(e)
		}
	}
}
