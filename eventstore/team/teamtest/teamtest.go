// Package teamtest runs a real PostgreSQL on loopback for one test.
package teamtest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"docket/eventstore/team"
	"docket/forge/local/gittest" //nolint:depguard // only tests import this package
)

// Password is that of the server's one user.
const Password = "open-sesame-42"

// Server is a PostgreSQL server whose data lasts as long as the test.
type Server struct {
	// Address is its postgres:// address, with the password.
	Address string

	tb       testing.TB
	bin, dir string
	port     int
	// owner runs it in place of root, which PostgreSQL refuses.
	owner   *syscall.Credential
	running bool
}

// Start returns a running server with no tables.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, bin: programs(tb)}
	var err error
	s.dir, err = os.MkdirTemp("", "docket-postgres") // only its owner can enter tb.TempDir
	s.check(err)
	tb.Cleanup(func() {
		s.Stop()
		s.check(os.RemoveAll(s.dir))
	})
	if os.Getuid() == 0 {
		s.giveToNobody()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.port = listener.Addr().(*net.TCPAddr).Port
	s.Address = fmt.Sprintf("postgres://docket:%s@127.0.0.1:%d/postgres?sslmode=disable", Password, s.port)
	s.check(os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644))
	s.run("initdb", "--username=docket", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	s.check(listener.Close())
	s.Restart()
	return s
}

// programs returns the folder of initdb, which Debian keeps off PATH.
func programs(tb testing.TB) string {
	name := "initdb"
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		if _, err := exec.LookPath(name); err != nil {
			name = debian[len(debian)-1]
		}
	}
	path, err := filepath.EvalSymlinks(gittest.Need(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return filepath.Dir(path)
}

func (s *Server) giveToNobody() {
	nobody, err := user.Lookup("nobody")
	s.check(err)
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	s.check(os.Chown(s.dir, uid, gid))
}

// Store returns a store on the server, which closes with the test.
func (s *Server) Store() *team.Store { return s.As(s.Address) }

// As is Store for an address with another role.
func (s *Server) As(address string) *team.Store {
	store, err := team.New(address)
	s.check(err)
	s.tb.Cleanup(func() { _ = store.Close() })
	return store
}

// Role makes a role that has no rights yet, and returns the address with its name.
func (s *Server) Role(name string) string {
	_, err := s.Store().DB().Exec(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", name, Password))
	s.check(err)
	return strings.Replace(s.Address, "//docket:", "//"+name+":", 1)
}

// Files returns the folder of the server's tables and indexes.
func (s *Server) Files() string { return filepath.Join(s.dir, "data", "base") }

// Pool starts PgBouncer in front of the server, with one server connection that
// is lent for a transaction at a time, and returns its address.
func (s *Server) Pool() string {
	program := "/usr/sbin/pgbouncer" // Debian's, which is not on a user's PATH
	if _, err := os.Stat(program); err != nil {
		program = "pgbouncer"
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	port := listener.Addr().(*net.TCPAddr).Port
	settings := fmt.Sprintf("[databases]\npostgres = host=127.0.0.1 port=%d\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\n"+
		"auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 1\n", s.port, port)
	s.check(os.WriteFile(filepath.Join(s.dir, "pool.ini"), []byte(settings), 0o644))
	s.check(os.WriteFile(filepath.Join(s.dir, "users"), fmt.Appendf(nil, "%q %q\n", "docket", Password), 0o644))
	pool := exec.Command(gittest.Need(s.tb, program), "pool.ini")
	pool.Dir, pool.Env, pool.SysProcAttr = s.dir, []string{}, &syscall.SysProcAttr{Credential: s.owner}
	output, err := pool.StderrPipe()
	s.check(errors.Join(err, listener.Close()))
	s.check(pool.Start())
	s.tb.Cleanup(func() { _, _ = pool.Process.Kill(), pool.Wait() })
	for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "process up"); {
		if !lines.Scan() {
			s.tb.Fatal("pgbouncer did not start")
		}
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return strings.Replace(s.Address, fmt.Sprint(":", s.port, "/"), fmt.Sprint(":", port, "/"), 1)
}

// Load runs a file that pg_dump wrote.
func (s *Server) Load(dump string) {
	text, err := os.ReadFile(dump)
	s.check(err)
	s.check(os.WriteFile(filepath.Join(s.dir, "dump.sql"), text, 0o644))
	s.run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file=dump.sql", s.Address)
}

// Stop ends the server as a crash would.
func (s *Server) Stop() {
	if s.running {
		s.run("pg_ctl", "stop", "--mode=immediate")
	}
	s.running = false
}

// Restart starts the stopped server again, at the same address.
func (s *Server) Restart() {
	options := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off", s.port)
	s.run("pg_ctl", "start", "--wait", "--timeout=120", "--log=server.log", "--options="+options)
	s.running = true
}

func (s *Server) run(program string, args ...string) {
	command := exec.Command(filepath.Join(s.bin, program), args...)
	command.Dir, command.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "PGDATA=" + filepath.Join(s.dir, "data")}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	if output, err := command.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "server.log"))
		s.tb.Fatalf("%s: %v\n%s%s", program, err, output, log)
	}
}

func (s *Server) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}
