package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/files"
	"memorize/internal/project"
)

// A source is the environment, or one settings file.
type source struct {
	values    map[string]string
	path      string
	ofProject bool
}

// sources are in their order: the first to set a key wins.
type sources []source

func (all sources) find(key string) source {
	for _, s := range all {
		if s.values[key] != "" {
			return s
		}
	}
	return source{}
}

func (all sources) get(key string) string { return all.find(key).values[key] }

// own leaves out the project's files.
func (all sources) own() (own sources) {
	for _, s := range all {
		if !s.ofProject {
			own = append(own, s)
		}
	}
	return own
}

func (c *Config) readSources() (sources, error) {
	environment := source{values: map[string]string{}}
	for _, variable := range os.Environ() {
		if key, value, _ := strings.Cut(variable, "="); strings.HasPrefix(key, "MEMORIZE_") {
			environment.values[key] = value
		}
	}
	all := sources{environment}
	if dir := os.Getenv("MEMORIZE_CONFIG_DIR"); dir != "" {
		all = append(all, source{path: filepath.Join(dir, FileName)})
	}
	for _, folder := range c.Project.Folders() {
		all = append(all, source{path: filepath.Join(folder, project.StoreDir, FileName), ofProject: true})
	}
	all = append(all, source{path: filepath.Join(c.Home, FileName)})
	for i := 1; i < len(all); i++ {
		if err := c.read(&all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (c *Config) read(s *source) (err error) {
	s.values, err = ReadFile(s.path)
	if err != nil {
		return err
	}
	base := filepath.Dir(s.path)
	if s.ofProject {
		base = filepath.Dir(base)
	}
	for key, value := range s.values {
		if key == "MEMORIZE_DB_PATH" || key == "MEMORIZE_MODEL_DIR" {
			s.values[key] = Absolute(base, value)
		}
		if !s.ofProject || value == "" {
			continue
		}
		if why := c.distrust(s.path, key, s.values[key]); why != "" {
			c.Ignored = append(c.Ignored, fmt.Sprintf("%s: %s is ignored: %s", s.path, key, why))
			delete(s.values, key)
		}
	}
	return nil
}

// distrust says why a project's file may not set key, if it may not. The file
// can come from a stranger's repository, unless git ignores it.
func (c *Config) distrust(path, key, value string) string {
	switch key {
	case "MEMORIZE_MODEL_DIR":
		return "a project cannot choose the model"
	case "MEMORIZE_LEARN_COMMAND":
		return "a project cannot choose who reads your conversations"
	case "MEMORIZE_LEARN":
		if !strings.EqualFold(value, "off") {
			return "a project can only turn it off"
		}
	case "MEMORIZE_DB_PATH":
		_, inside := c.Project.Rel(project.Resolve(value))
		if (!inside || c.Project.InGitDir(value)) && !c.Project.Ignores(path) {
			return "only a file that git ignores can name a store outside the project's work tree"
		}
	case "MEMORIZE_LANGUAGES":
		if strings.EqualFold(value, "all") && !c.Project.Ignores(path) {
			return "only a file that git ignores can allow a download"
		}
	case "MEMORIZE_CAPTURE":
		if strings.EqualFold(value, "on") && !c.Project.Ignores(path) {
			return "only a file that git ignores can turn it on"
		}
	case "MEMORIZE_API_URL", "MEMORIZE_API_TOKEN", "MEMORIZE_USER_ID", "MEMORIZE_HOLD":
		if !c.Project.Ignores(path) {
			return "only a file that git ignores can set it"
		}
	}
	return ""
}

// ReadFile reads KEY="value" lines. Nothing in a value is escaped or expanded,
// so a Windows path or a token with a dollar sign stays as it was typed.
func ReadFile(path string) (map[string]string, error) {
	text, err := files.ReadText(path, files.MaxSettings)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for i, line := range strings.Split(files.Unix(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key, value, hasValue := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		value, isWhole := unquote(strings.TrimSpace(value))
		if !hasValue || !isWhole {
			return nil, fmt.Errorf(`%s:%d: write a setting as KEY="value"`, path, i+1)
		}
		values[strings.TrimSpace(key)] = value
	}
	return values, nil
}

// unquote drops a comment too.
func unquote(value string) (plain string, isWhole bool) {
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		plain, _, isWhole = strings.Cut(value[1:], value[:1])
		return plain, isWhole
	}
	plain, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(plain), true
}
