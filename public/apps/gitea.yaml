title: Gitea
path: /api/v1
http:
  headers:
    Authorization: Bearer {secret:GITEA_TOKEN}
sign_in:
  GITEA_TOKEN:
    title: Gitea
    key_steps:
      - Open {server}/user/settings/applications and name a new token.
      - Allow it to read user, and to read or write issue and repository, as the workflow needs.
      - Generate the token, and copy it.
    client_steps:
      - Open {server}/user/settings/applications and create an OAuth2 application.
      - Give Planwire's redirect address as its redirect URI, and clear Confidential Client.
      - Copy the client ID.
    authorize_url: "{server}/login/oauth/authorize"
    token_url: "{server}/login/oauth/access_token"
    # Any other address would need a scope, which a sound token may lack.
    test_url: "{server}/api/v1/version"
whole_api:
  # The description names no scopes.
  scopes_by_path:
    /activitypub: [activitypub]
    /admin: [admin]
    /notifications: [notification]
    /org: [organization, repository]
    /orgs: [organization]
    /packages: [package]
    /repos: [repository]
    /repos/issues/search: [issue]
    /repos/*/*/issues: [issue]
    /repos/*/*/labels: [issue]
    /repos/*/*/milestones: [issue]
    /repos/*/*/notifications: [notification]
    /repositories: [repository]
    /teams: [organization]
    /topics: [repository]
    /user: [user]
    /user/orgs: [user, organization]
    /user/repos: [user, repository]
    /user/starred: [user, repository]
    /users: [user]
    /users/*/orgs: [user, organization]
    /users/*/repos: [user, repository]
  scope_prefixes: {read: "read:", write: "write:"}

in_paths:
  owner: &owner string - The user or organisation that has the repository
  repo: &repo string - The repository's name, without its owner
  issue_number: integer - The number of the issue or pull request

shapes:
  - &paging {by: page, arg: page, first: 1, size: limit, items: []}
  - &large_pages {defaults: {limit: 50}}
  - &limit integer - Items on a page, up to 50
  - &person {login: string, id: integer}
  - &label {id: integer, name: string, color: string}
  - &issue
    id: integer
    number: integer
    title: string
    body: string
    state: string - open or closed
    html_url: string
    user: *person
    labels: [*label]
    assignees: [*person, {type: [array, "null"], description: "null if there are none"}]
    comments: integer - How many it has
    created_at: string
    updated_at: string
    closed_at: string|null
  - &comment {id: integer, body: string, user: *person, html_url: string, created_at: string}
  - &pull_request
    id: integer
    number: integer
    title: string
    body: string
    state: string
    merged: boolean
    html_url: string
    user: *person
    head: {ref: string, sha: string}
    base: {ref: string}
    created_at: string
  - &repository
    id: integer
    name: string
    full_name: string
    owner: *person
    description: string
    private: boolean
    html_url: string
    default_branch: string
    stars_count: integer
    open_issues_count: integer
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say
  - &signed {scheme: gitea, secret: GITEA_WEBHOOK_SECRET}
  - &source {name: string, full_name: string, owner: {login: string}, html_url: string}

tools:
  - name: gitea_get_my_profile
    description: Gives the Gitea user who is signed in.
    call: GET /user
    scopes: [read:user]
    output: {login: string, id: integer, full_name: string, email: string}

  - name: gitea_list_repositories
    description: Lists the Gitea repositories that you own or work on.
    call: GET /user/repos
    scopes: [read:user, read:repository]
    input: {limit?: *limit, page?: integer}
    http: *large_pages
    paging: *paging
    output: [*repository]

  - name: gitea_get_repository
    description: Gives a Gitea repository's details.
    call: GET /repos/{owner}/{repo}
    scopes: [read:repository]
    output: *repository

  - name: gitea_list_issues
    description: Lists or searches a Gitea repository's open or closed issues, without its pull requests.
    call: GET /repos/{owner}/{repo}/issues
    scopes: [read:issue]
    input:
      state?: open|closed|all - Open ones unless you say
      labels?: string[] - Only those with these. Gitea ignores a name that it does not know
      search?: string - Words to look for
      assignee?: string - A login
      since?: string - Only those changed from this time on, such as 2025-01-31T00:00:00Z
      limit?: *limit
      page?: integer
    http:
      defaults: {limit: 50}
      fixed: {type: issues}
      parameters: {labels: {style: form, explode: false}, search: {name: q}, assignee: {name: assigned_by}}
    paging: *paging
    output: [*issue]
    starts:
      - title: Issue opened
        trigger: {type: webhook, path: gitea-issues, verify: *signed, event: issues, only: {action: opened}}
        event: {action: string, issue: *issue, repository: *source, sender: *person}

  - name: gitea_list_new_issues
    description: Lists what was newly reported in a Gitea repository since a time, oldest first.
    read_only: true
    input: {owner: *owner, repo: *repo, since?: *since}
    output: {issues: [*issue]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      changed = gitea_list_issues(owner=input.owner, repo=input.repo, state="all", since=start.isoformat(timespec="seconds"))
      new = [it for it in changed if datetime.fromisoformat(it.created_at) >= start]
      return {"issues": sorted(new, key=lambda it: it.number)}
    starts:
      - title: New issue
        trigger: {type: poll, key: id, since: since}

  - name: gitea_get_issue
    description: Gives one Gitea issue by its number.
    call: GET /repos/{owner}/{repo}/issues/{issue_number}
    scopes: [read:issue]
    output: *issue

  - name: gitea_create_issue
    description: Opens a new issue in a Gitea repository.
    call: POST /repos/{owner}/{repo}/issues
    scopes: [write:issue]
    input:
      title: string
      body?: string - Markdown
      assignees?: string[] - Their logins
    output: *issue

  - name: gitea_update_issue
    description: Closes, reopens, assigns or edits a Gitea issue. What you leave out stays.
    call: PATCH /repos/{owner}/{repo}/issues/{issue_number}
    scopes: [write:issue]
    input:
      title?: string
      body?: string - Markdown
      state?: open|closed
      assignees?: string[] - Logins, in place of those that it has
    output: *issue

  - name: gitea_list_labels
    description: Lists the labels that a Gitea repository has.
    call: GET /repos/{owner}/{repo}/labels
    scopes: [read:issue]
    input: {limit?: *limit, page?: integer}
    http: *large_pages
    paging: *paging
    output: [*label]

  - name: gitea_add_labels
    description: Adds labels to a Gitea issue or pull request, and gives all that it then has.
    call: POST /repos/{owner}/{repo}/issues/{issue_number}/labels
    scopes: [write:issue]
    input:
      labels: string[] - Their names. Gitea ignores one that the repository does not have
    output: [*label]

  - name: gitea_list_comments
    description: Lists all comments on a Gitea issue or pull request, oldest first.
    call: GET /repos/{owner}/{repo}/issues/{issue_number}/comments
    scopes: [read:issue]
    output: [*comment]

  - name: gitea_add_comment
    description: Comments on a Gitea issue or pull request.
    call: POST /repos/{owner}/{repo}/issues/{issue_number}/comments
    scopes: [write:issue]
    input:
      body: string - Markdown
    output: *comment

  - name: gitea_list_pull_requests
    description: Lists a Gitea repository's pull requests.
    call: GET /repos/{owner}/{repo}/pulls
    scopes: [read:repository]
    input:
      state?: open|closed|all - Open ones unless you say
      limit?: *limit
      page?: integer
    http: *large_pages
    paging: *paging
    output: [*pull_request]
    starts:
      - title: Pull request opened
        trigger: {type: webhook, path: gitea-pull-requests, verify: *signed, event: pull_request, only: {action: opened}}
        event: {action: string, pull_request: *pull_request, repository: *source, sender: *person}

  - name: gitea_create_pull_request
    description: Opens a Gitea pull request from one branch into another.
    call: POST /repos/{owner}/{repo}/pulls
    scopes: [write:repository]
    input:
      title: string
      head: string - The branch with the changes
      base: string - The branch that they go into
      body?: string - Markdown
    output: *pull_request

  - name: gitea_list_commits
    description: Lists a Gitea repository's commits, newest first.
    call: GET /repos/{owner}/{repo}/commits
    scopes: [read:repository]
    input:
      branch?: string - The default branch unless you say
      limit?: *limit
      page?: integer
    http:
      defaults: {limit: 50}
      fixed: {stat: false, verification: false, files: false}
      parameters: {branch: {name: sha}}
    paging: *paging
    output:
      - sha: string
        html_url: string
        commit: {message: string, author: {name: string, email: string, date: string}}

  - name: gitea_list_releases
    description: Lists a Gitea repository's releases with their notes, newest first.
    call: GET /repos/{owner}/{repo}/releases
    scopes: [read:repository]
    input: {limit?: *limit, page?: integer}
    http: *large_pages
    paging: *paging
    output:
      - {id: integer, tag_name: string, name: string, body: string, draft: boolean, prerelease: boolean, html_url: string}
    starts:
      - title: New release
        trigger: {type: poll, every_ms: 300000, key: id}
