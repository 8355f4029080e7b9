package link

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"wilco/protocol"
	"wilco/server/internal/paths"
	"wilco/server/internal/relay"
)

// Terms are those on which a window is on the relay.
type Terms struct {
	Join relay.Join
	// ID tells this machine from another that has the same join file.
	ID        string
	Heartbeat time.Duration
	// Off is why the window stays off the relay, in a clause, and Problem what a person has to fix for that to change.
	Off, Problem string
}

// ReadTerms returns this machine's, which have no heartbeat yet.
func ReadTerms(home paths.Home) Terms {
	join, err := relay.ReadJoin(home.Join())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Terms{Off: "this machine has joined no relay"}
	case err != nil:
		return Terms{Off: "this machine's join file cannot be used", Problem: err.Error()}
	}
	return Terms{Join: join, ID: machineID(home)}
}

// machineID also tells two copies of one disk apart, on Linux. If neither part can be read, only a twin goes unnoticed.
func machineID(home paths.Home) string {
	id, _ := os.ReadFile(home.MachineID())
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return paths.Digest(string(id) + string(boot))
}

// Join puts this machine on a relay, once that has taken its key, and returns the windows that it found there. Running servers follow.
func Join(ctx context.Context, home paths.Home, join relay.Join) ([]protocol.Peer, error) {
	was := ReadTerms(home)
	if was.Off == "" && (was.Join.Machine != join.Machine || was.Join.Certificate != join.Certificate) {
		return nil, fmt.Errorf("this machine is on the relay at %s already, as %s; run `wilco machine leave` first", was.Join.Addresses[0], was.Join.Machine)
	}
	err := paths.MakePrivate(home.State)
	if _, absent := os.Stat(home.MachineID()); err == nil && absent != nil {
		err = paths.WritePrivate(home.MachineID(), []byte(rand.Text()))
	}
	if err == nil && was.Off != "" && was.Problem == "" {
		err = os.RemoveAll(home.Seen()) // A server may have added to it as the machine left its last relay.
	}
	if err != nil {
		return nil, err
	}
	peers, err := Survey(ctx, home, Terms{Join: join, ID: machineID(home)})
	if err != nil {
		return nil, fmt.Errorf("nothing was joined, because %w", err)
	}
	return peers, join.Write(home.Join())
}

// Leave takes this machine off its relay, and reports whether it was on one.
func Leave(home paths.Home) (bool, error) {
	err := os.Remove(home.Join())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, errors.Join(err, os.RemoveAll(home.Seen()))
}
