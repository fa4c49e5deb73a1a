package secret

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// client is a program that takes a credential on its command line.
type client struct {
	// programs are its names, and verbs the words that must all be among its arguments.
	programs, verbs string
	// options has the one that takes the credential under the name "secret".
	options argv.Spec
	// after cuts a value such as user:password.
	after string
	// stdin says that the standard input is a credential.
	stdin bool
	// runsAnother says that the options after its own belong to another program.
	runsAnother bool
	// operands picks those that are credentials.
	operands func(a argv.Args) []string
}

var clients = []client{
	{programs: "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump mariadb-admin 7z 7za rar unrar", options: "p|secret? u= h= e= P= D="},
	{programs: "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell twine", options: "p|secret="},
	{programs: "sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool zip unzip", options: "P|secret="}, //nolint:misspell // The broker spells it so.
	{programs: "redis-cli valkey-cli", options: "a|secret="},
	{programs: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", options: "w|secret="},
	{programs: "ssh-keygen", options: "N|P|secret= t= f= C="},
	{programs: "sshpass", options: "p|secret= f= d= P=", runsAnother: true},
	{programs: "curl", options: "u|U|user|proxy-user|secret= H= d= X= o= F= A= b= e= w= x= T=", after: ":"},
	{programs: "http https xh", options: "a|auth|secret=", after: ":"},
	{programs: "smbclient", options: "U|user|secret=", after: "%"},
	{programs: "docker podman nerdctl buildah skopeo helm oras crane az oc cf", verbs: "login", options: "p|secret= u=", stdin: true},
	{programs: "docker podman wrangler gcloud", verbs: "secret", stdin: true},
	{programs: "gcloud", verbs: "secrets", stdin: true},
	{programs: "gh", verbs: "secret set", options: "b|body|secret= R= e= o= a= r= f= v=", stdin: true},
	{programs: "gh", verbs: "auth login", stdin: true},
	{programs: "glab", verbs: "auth login", options: "t|secret=", stdin: true},
	{programs: "glab", verbs: "variable", options: "v|value|secret= R|repo= g|group= s|scope= t|type= d|description=", stdin: true, operands: from(3)},
	{programs: "tea", verbs: "login add", options: "t|pwd|secret="},
	{programs: "tea", verbs: "actions secrets", options: "r|repo= R|remote= l|login= file=", stdin: true, operands: from(4)},
	{programs: "kubectl oc", verbs: "create secret", options: "from-literal|secret=", after: "="},
	{programs: "aws", verbs: "put-parameter", options: "value|secret="},
	{programs: "az", verbs: "secret set", options: "value|secret="},
	{programs: "vault", verbs: "login", operands: from(1)},
	{programs: "vault", verbs: "kv put", operands: pairs},
	{programs: "fly flyctl supabase", verbs: "secrets set", operands: pairs},
	{programs: "htpasswd", options: "b C=", operands: lastIf("b")},
	{programs: "openssl", verbs: "enc -k", options: "k|secret="},
	{programs: "security", verbs: "add-generic-password", options: "w|secret="},
	{programs: "chpasswd", stdin: true},
	{programs: "sudo", verbs: "-S", stdin: true},
}

func from(index int) func(argv.Args) []string {
	return func(a argv.Args) []string { return argv.From(a.Words(), index) }
}

func lastIf(option string) func(argv.Args) []string {
	return func(a argv.Args) []string {
		if !a.Has(option) {
			return nil
		}
		return []string{argv.At(a.Operands, len(a.Operands)-1)}
	}
}

func pairs(a argv.Args) []string { return cutAll(a.Words(), "=") }

func cutAll(values []string, separator string) (tails []string) {
	for _, value := range values {
		if _, tail, found := strings.Cut(value, separator); found {
			tails = append(tails, tail)
		}
	}
	return tails
}

func (c client) credentials(args []string, stdin string) []string {
	missing := func(verb string) bool { return !slices.Contains(args, verb) }
	if !argv.In(argv.Program(args[0]), c.programs) || slices.ContainsFunc(strings.Fields(c.verbs), missing) {
		return nil
	}
	a := c.options.Parse(args[1:])
	if c.runsAnother {
		a = c.options.Leading(args[1:])
	}
	values := cutAll(a.Values("secret"), c.after)
	if c.operands != nil {
		values = append(values, c.operands(a)...)
	}
	if c.stdin {
		values = append(values, stdin)
	}
	return values
}

// mayBe spares most lines that mention a program the shell's parser.
func (c client) mayBe(program, line string) bool {
	missing := func(verb string) bool { return !strings.Contains(line, verb) }
	return argv.In(program, c.programs) && !slices.ContainsFunc(strings.Fields(c.verbs), missing) && (c.verbs != "" || strings.ContainsAny(line, "-|<"))
}
