title: GitHub
server: https://api.github.com
http:
  headers:
    Authorization: Bearer {secret:GITHUB_TOKEN}
    Accept: application/vnd.github+json
sign_in:
  GITHUB_TOKEN:
    title: GitHub
    key_steps:
      - Open https://github.com/settings/personal-access-tokens/new and name the token.
      - Choose its repositories, and allow what the workflow does there, such as Issues or Contents.
      - Generate the token, and copy it.
    client_steps:
      - Open https://github.com/settings/applications/new and name the app.
      - Give Planwire's redirect address as the callback URL, and tick Enable Device Flow.
      - Register it and copy the client ID. Signing in through a browser window needs a client secret too.
    authorize_url: https://github.com/login/oauth/authorize
    device_url: https://github.com/login/device/code
    token_url: https://github.com/login/oauth/access_token
    needs_relay: true
    test_url: "{server}/user"
whole_api: {}

in_paths:
  owner: &owner string - The user or organisation, as in github.com/OWNER/REPO
  repo: &repo string - The repository's name, without its owner
  issue_number: integer - The number of the issue or pull request

shapes:
  - &paging {by: link, arg: page, size: per_page, items: []}
  - &large_pages {defaults: {per_page: 100}}
  - &per_page integer - Items on a page, up to 100
  - &person {login: string, id: integer}
  - &person_or_nobody {login: string, id: integer, $: {type: [object, "null"]}}
  - &label {name: string, color?: string|null}
  - &issue
    id: integer
    number: integer
    title: string
    body?: string|null
    state: string - open or closed
    html_url: string
    user: *person_or_nobody
    labels: [*label]
    assignees?: [*person]
    comments: integer - How many it has
    pull_request?: object - Only a pull request has this
    created_at: string
    updated_at: string
    closed_at: string|null
  - &comment {id: integer, body?: string, user: *person_or_nobody, html_url: string, created_at: string}
  - &pull_request
    id: integer
    number: integer
    title: string
    body: string|null
    state: string
    draft?: boolean
    html_url: string
    user: *person_or_nobody
    head: {ref: string, sha: string}
    base: {ref: string}
    created_at: string
    merged_at: string|null
  - &repository
    id: integer
    name: string
    full_name: string
    owner: *person
    description: string|null
    private: boolean
    html_url: string
    default_branch: string
    language: string|null
    stargazers_count: integer
    forks_count: integer
    open_issues_count: integer
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say
  - &signed {scheme: github, secret: GITHUB_WEBHOOK_SECRET}
  - &source {name: string, full_name: string, owner: {login: string}, html_url: string}

tools:
  - name: github_get_my_profile
    description: Gives the GitHub user who is signed in.
    call: GET /user
    output: {login: string, id: integer, name: string|null, email: string|null, html_url: string}

  - name: github_list_repositories
    description: Lists the GitHub repositories that you own or work on.
    call: GET /user/repos
    scopes: [repo]
    input:
      visibility?: all|public|private
      sort?: created|updated|pushed|full_name
      per_page?: *per_page
      page?: integer
    http: *large_pages
    paging: *paging
    output: [*repository]

  - name: github_get_repository
    description: Gives a GitHub repository's details, with its stars and forks.
    call: GET /repos/{owner}/{repo}
    scopes: [repo]
    output: *repository

  - name: github_list_issues
    description: Lists a GitHub repository's open or closed issues. Pull requests are among them, and have `pull_request`.
    call: GET /repos/{owner}/{repo}/issues
    scopes: [repo]
    input:
      state?: open|closed|all - Open ones unless you say
      labels?: string[] - Only those with all of these
      assignee?: string - A login, `none` for the unassigned, or `*` for the assigned
      creator?: string - A login
      since?: string - Only those changed from this time on, such as 2025-01-31T00:00:00Z
      sort?: created|updated|comments
      direction?: asc|desc
      per_page?: *per_page
      page?: integer
    http:
      defaults: {per_page: 100}
      parameters: {labels: {style: form, explode: false}}
    paging: *paging
    output: [*issue]
    starts:
      - title: Issue opened
        trigger: {type: webhook, path: github-issues, verify: *signed, event: issues, only: {action: opened}}
        event: {action: string, issue: *issue, repository: *source, sender: *person}

  - name: github_list_new_issues
    description: Lists what was newly reported in a GitHub repository since a time, oldest first.
    read_only: true
    input: {owner: *owner, repo: *repo, since?: *since}
    output: {issues: [*issue]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      changed = github_list_issues(owner=input.owner, repo=input.repo, state="all", since=start.isoformat(timespec="seconds"))
      new = [it for it in changed if datetime.fromisoformat(it.created_at) >= start and not it.pull_request]
      return {"issues": sorted(new, key=lambda it: it.number)}
    starts:
      - title: New issue
        trigger: {type: poll, key: id, since: since}

  - name: github_get_issue
    description: Gives one GitHub issue by its number.
    call: GET /repos/{owner}/{repo}/issues/{issue_number}
    scopes: [repo]
    output: *issue

  - name: github_create_issue
    description: Opens a new issue in a GitHub repository.
    call: POST /repos/{owner}/{repo}/issues
    scopes: [repo]
    input:
      title: string
      body?: string - Markdown
      labels?: string[] - Their names
      assignees?: string[] - Their logins
    output: *issue

  - name: github_update_issue
    description: Closes, reopens, assigns or edits a GitHub issue. What you leave out stays.
    call: PATCH /repos/{owner}/{repo}/issues/{issue_number}
    scopes: [repo]
    input:
      title?: string
      body?: string - Markdown
      state?: open|closed
      assignees?: string[] - Logins, in place of those that it has
    output: *issue

  - name: github_add_labels
    description: Adds labels to a GitHub issue or pull request, and keeps those that it has.
    call: POST /repos/{owner}/{repo}/issues/{issue_number}/labels
    scopes: [repo]
    input:
      labels: string[] - Their names
    output: [*label]

  - name: github_list_comments
    description: Lists the comments on a GitHub issue or pull request, oldest first.
    call: GET /repos/{owner}/{repo}/issues/{issue_number}/comments
    scopes: [repo]
    input: {per_page?: *per_page, page?: integer}
    http: *large_pages
    paging: *paging
    output: [*comment]

  - name: github_add_comment
    description: Comments on a GitHub issue or pull request.
    call: POST /repos/{owner}/{repo}/issues/{issue_number}/comments
    scopes: [repo]
    input:
      body: string - Markdown
    output: *comment

  - name: github_search_issues
    description: Searches issues and pull requests across GitHub, and finds up to 1,000.
    call: GET /search/issues
    scopes: [repo]
    input:
      q: string - Words and filters with is:issue or is:pr among them, such as `is:issue org:acme label:bug crash`
      sort?: created|updated|comments
      per_page?: *per_page
      page?: integer
    http: *large_pages
    paging: {by: link, arg: page, size: per_page, items: items}
    output: {total_count: integer, items: [*issue]}

  - name: github_list_pull_requests
    description: Lists a GitHub repository's pull requests.
    call: GET /repos/{owner}/{repo}/pulls
    scopes: [repo]
    input:
      state?: open|closed|all - Open ones unless you say
      base?: string - Only those into this branch
      per_page?: *per_page
      page?: integer
    http: *large_pages
    paging: *paging
    output: [*pull_request]
    starts:
      - title: Pull request opened
        trigger: {type: webhook, path: github-pull-requests, verify: *signed, event: pull_request, only: {action: opened}}
        event: {action: string, pull_request: *pull_request, repository: *source, sender: *person}

  - name: github_create_pull_request
    description: Opens a GitHub pull request from one branch into another.
    call: POST /repos/{owner}/{repo}/pulls
    scopes: [repo]
    input:
      title: string
      head: string - The branch with the changes
      base: string - The branch that they go into
      body?: string - Markdown
      draft?: boolean
    output: *pull_request

  - name: github_list_commits
    description: Lists a GitHub repository's commits, newest first.
    call: GET /repos/{owner}/{repo}/commits
    scopes: [repo]
    input:
      branch?: string - The default branch unless you say
      since?: string - A time, such as 2025-01-31T00:00:00Z
      until?: string - A time
      per_page?: *per_page
      page?: integer
    http:
      defaults: {per_page: 100}
      parameters: {branch: {name: sha}}
    paging: *paging
    output:
      - sha: string
        html_url: string
        commit:
          message: string
          author: {name?: string, email?: string, date?: string, $: {type: [object, "null"]}}

  - name: github_list_releases
    description: Lists a GitHub repository's releases with their notes, newest first.
    call: GET /repos/{owner}/{repo}/releases
    scopes: [repo]
    input: {per_page?: *per_page, page?: integer}
    http: *large_pages
    paging: *paging
    output:
      - id: integer
        tag_name: string
        name: string|null
        body?: string|null
        draft: boolean
        prerelease: boolean
        html_url: string
        published_at: string|null
    starts:
      - title: New release
        trigger: {type: poll, every_ms: 300000, key: id}
