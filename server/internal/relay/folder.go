package relay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nats-io/nkeys"

	"wilco/server/internal/core"
	"wilco/server/internal/paths"
)

// The files in a relay's folder, besides the join files.
const (
	recordFile      = "relay.toml"
	configFile      = "nats.conf"
	usersFile       = "machines.conf"
	certificateFile = "certificate.pem"
	keyFile         = "key.pem"
	// changeLock is held while machines are added or removed, and serveLock by the embedded server.
	changeLock, serveLock = "change.lock", "serve.lock"
	// loadedFile says which machines the embedded server has in force.
	loadedFile = "loaded"
)

// Folder is the full path of a relay's files.
type Folder string

// record is what the configuration is written from. It has no secret.
type record struct {
	Format    int      `toml:"format"`
	Addresses []string `toml:"addresses"`
	Nobody    string   `toml:"nobody"`
	// Machines has each one's public key.
	Machines map[string]string `toml:"machines"`
}

func (f Folder) file(name string) string { return filepath.Join(string(f), name) }

// Config is the file that a NATS server starts from.
func (f Folder) Config() string { return f.file(configFile) }

// Init sets up a relay with no machines. More than one address is for the nodes of a cluster.
func (f Folder) Init(addresses []string) (err error) {
	r := record{Format: format}
	for _, address := range addresses {
		if address, err = cleanAddress(address); err != nil {
			return err
		}
		r.Addresses = append(r.Addresses, address)
	}
	for _, name := range []string{recordFile, configFile, usersFile, certificateFile, keyFile} {
		if _, err := os.Lstat(f.file(name)); err == nil {
			return fmt.Errorf("%s has a %s already, and nothing was changed; name another folder", f, name)
		}
	}
	certificate, key, err := newCertificate(r.Addresses)
	if err == nil {
		r.Nobody, _, err = newKey()
	}
	if err == nil {
		err = os.MkdirAll(string(f), 0o700)
	}
	for name, data := range map[string][]byte{certificateFile: certificate, keyFile: key, configFile: f.serverConfig(r.Addresses[0])} {
		if err == nil {
			err = paths.WritePrivate(f.file(name), data)
		}
	}
	if err != nil {
		return fmt.Errorf("the relay cannot be set up in %s: %w", f, err)
	}
	return f.save(r)
}

func newKey() (public, secret string, _ error) {
	pair, err := nkeys.CreateUser()
	if err != nil {
		return "", "", err
	}
	public, noPublic := pair.PublicKey()
	seed, noSeed := pair.Seed()
	return public, string(seed), errors.Join(noPublic, noSeed)
}

// Change is how adding or removing a machine has ended.
type Change struct {
	Machine string `json:"machine"`
	// File is the join file of one that was added.
	File string `json:"file,omitempty"`
	// InForce reports that `wilco relay serve` is running, and has taken the change.
	InForce bool `json:"inForce"`
}

// Add gives a new machine a key, and writes its join file.
func (f Folder) Add(ctx context.Context, name string) (Change, error) {
	return f.change(ctx, name, func(r record, c *Change) error {
		if r.Machines[c.Machine] != "" {
			return fmt.Errorf("%s is on this relay already; to give it a new key, first run `wilco relay remove`", c.Machine)
		}
		for other := range r.Machines {
			if core.MachineMark(other) == core.MachineMark(c.Machine) {
				return fmt.Errorf("the messages of %s would have ids like those of %s; choose another name", c.Machine, other)
			}
		}
		certificate, unread := os.ReadFile(f.file(certificateFile))
		public, secret, err := newKey()
		if err = errors.Join(unread, err); err != nil {
			return err
		}
		r.Machines[c.Machine], c.File = public, f.joinFile(c.Machine)
		return Join{Format: format, Machine: c.Machine, Addresses: r.Addresses, Key: secret, Certificate: string(certificate)}.Write(c.File)
	})
}

// Remove revokes a machine's key, and deletes any copy of its join file that is still in the folder.
func (f Folder) Remove(ctx context.Context, name string) (Change, error) {
	return f.change(ctx, name, func(r record, c *Change) error {
		switch {
		case len(r.Machines) == 0:
			return errors.New("this relay has no machines")
		case r.Machines[c.Machine] == "":
			return core.NotAmong("machine", name, slices.Sorted(maps.Keys(r.Machines)))
		}
		delete(r.Machines, c.Machine)
		_ = os.Remove(f.joinFile(c.Machine)) // What is left of it opens nothing.
		return nil
	})
}

func (f Folder) joinFile(machine string) string { return f.file(machine + ".join") }

func (f Folder) change(ctx context.Context, name string, edit func(record, *Change) error) (c Change, err error) {
	if c.Machine, err = core.MachineName(name); err != nil {
		return c, err
	}
	if _, err := f.load(); err != nil { // No lock is left in a folder that is no relay's.
		return c, err
	}
	unlock, err := paths.Lock(ctx, f.file(changeLock))
	if err != nil {
		return c, err
	}
	defer unlock()
	r, err := f.load()
	if err == nil {
		err = edit(r, &c)
	}
	if err == nil {
		err = f.save(r)
	}
	if err == nil {
		c.InForce, err = f.awaitLoaded(ctx, r.usersConfig())
	}
	return c, err
}

func (f Folder) load() (record, error) {
	r := record{Machines: map[string]string{}}
	switch err := readTOML(f.file(recordFile), &r); {
	case errors.Is(err, fs.ErrNotExist):
		return r, fmt.Errorf("there is no relay in %s; `wilco relay init` sets one up", f)
	case err != nil:
		return r, fmt.Errorf("%s cannot be read: %w", f.file(recordFile), err)
	case r.Format > format:
		return r, fmt.Errorf("the relay in %s is from a later release of Wilco; update this one", f)
	case len(r.Addresses) == 0 || !nkeys.IsValidPublicUserKey(r.Nobody):
		return r, fmt.Errorf("%s is damaged; restore it from a backup, or set up a new relay", f.file(recordFile))
	}
	return r, nil
}

// save writes the rights first. If it gets no further, the same command can be run again.
func (f Folder) save(r record) error {
	if err := paths.WritePrivate(f.file(usersFile), r.usersConfig()); err != nil {
		return err
	}
	return writeTOML(f.file(recordFile), "The addresses of a Wilco relay, and its machines' public keys.", r)
}
