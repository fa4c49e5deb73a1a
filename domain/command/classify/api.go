package classify

import (
	"cmp"
	"encoding/json"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

const apiOptions = "X|method= f|raw-field= F|field= form= input= H|header= q|jq= t|template= p|preview= hostname= cache= output="

// api reads "gh api" and "glab api", which send POST if they have a body.
func api(f *forgeCall) *Act {
	endpoint, _, _ := strings.Cut(argv.At(f.Words(), 0), "?")
	endpoint = strings.Trim(endpoint, "/")
	method := "GET"
	if len(f.Values("raw-field field form input")) > 0 {
		method = "POST"
	}
	method = cmp.Or(f.Value("method"), method)
	switch {
	case endpoint == "graphql" || strings.HasSuffix(endpoint, "/graphql"):
		return f.graphQL()
	case !argv.Known(method), f.Unsure && !f.Has("method"):
		return unknown("calls the " + f.site + " API in a way that is only decided as it runs")
	case argv.In(strings.ToUpper(method), "GET HEAD OPTIONS"), argv.In(endpoint, "markdown markdown/raw"):
		return nil
	}
	method = strings.ToUpper(method)
	act := &Act{Kind: ForgeWrite, Effect: "sends " + list([]string{method + " " + endpoint}) + " to " + f.site}
	switch last := endpoint[strings.LastIndexByte(endpoint, '/')+1:]; {
	case method == "DELETE":
		act.Risk = Published
	case method == "POST" && argv.In(last, "pulls merge_requests"):
		act.Kind = CreateRequest
	case last == "merge":
		act.Kind = MergeRequest
	}
	return act
}

// curl reads a request to the API of github.com, a GitLab or a Gitea as a call of api.
func (r *reader) curl(call shell.Call) {
	a := argv.Spec("X|request= d|data|data-raw|data-binary|data-urlencode|json|body= F|form= T|upload-file= G|get H|header= o|output= u|user=").Parse(call.Args[1:])
	for _, url := range append(a.Words(), a.Values("url")...) {
		program := "gh"
		_, endpoint, found := strings.Cut(url, "//api.github.com/")
		if host, rest, _ := strings.Cut(url, "/api/"); !found && strings.Contains(host, "//gitlab.") {
			program, endpoint = "glab", rest
		} else if strings.HasPrefix(rest, "v1/repos/") {
			program, endpoint = "tea", rest
		}
		if endpoint == "" || a.Has("get") {
			continue
		}
		words := []string{"--method=" + a.Value("request"), endpoint}
		call.Stdin = a.Value("body")
		if a.Has("body form upload-file") {
			words = append(words, "--input=-")
		}
		r.add(call, call.Args, api(&forgeCall{Args: argv.Spec(apiOptions).Parse(words), forgeTool: forgeTools()[program], call: call}))
	}
}

func (f *forgeCall) graphQL() *Act {
	query := f.query()
	switch {
	case hasMutation(query) && argv.Mentions(query, "createpullrequest"), hasMutation(query) && argv.Mentions(query, "mergerequestcreate"):
		return &Act{Kind: CreateRequest, Effect: "opens a " + f.noun}
	case hasMutation(query):
		return &Act{Kind: ForgeWrite, Effect: "sends a GraphQL mutation to " + f.site}
	case argv.Opaque(strings.TrimSpace(query)):
		return unknown("sends a GraphQL request that may change something on " + f.site)
	}
	return nil
}

func (f *forgeCall) query() string {
	if f.Has("input") {
		var body struct{ Query string }
		if json.Unmarshal([]byte(f.call.File(f.Value("input"))), &body) != nil {
			return argv.Unknown()
		}
		return body.Query
	}
	var query string
	for _, field := range f.Values("raw-field field") {
		if value, ok := strings.CutPrefix(field, "query="); ok || argv.Opaque(field) {
			query = value
		}
	}
	if file, ok := strings.CutPrefix(query, "@"); ok {
		return f.call.File(file)
	}
	return query
}

// hasMutation looks for the keyword outside strings, comments and brackets.
func hasMutation(query string) bool {
	depth, wordStart := 0, true
	for i := 0; i < len(query); i++ {
		switch c := query[i]; {
		case c == '#':
			for i < len(query) && query[i] != '\n' {
				i++
			}
		case c == '"':
			for i++; i < len(query) && query[i] != '"'; i++ {
				if query[i] == '\\' {
					i++
				}
			}
		case c == '{' || c == '(':
			depth++
		case c == '}' || c == ')':
			depth--
			wordStart = c == '}'
		case depth == 0 && wordStart && strings.HasPrefix(query[i:], "mutation"):
			return true
		case 'a' <= c|0x20 && c|0x20 <= 'z':
			wordStart = false
		}
	}
	return false
}
