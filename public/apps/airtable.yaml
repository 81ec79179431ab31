title: Airtable
server: https://api.airtable.com
path: /v0
http:
  headers:
    Authorization: Bearer {secret:AIRTABLE_TOKEN}
sign_in:
  AIRTABLE_TOKEN:
    title: Airtable
    key_steps:
      - Open https://airtable.com/create/tokens and create a token.
      - Add the scopes that the tools need, such as data.records:read, and the bases that it may use.
      - Copy the token, which starts with pat.
    client_steps:
      - Open https://airtable.com/create/oauth and register an integration with Planwire's redirect address.
      - Tick the scopes that the tools need, and copy the client ID.
    authorize_url: https://airtable.com/oauth2/v1/authorize
    token_url: https://airtable.com/oauth2/v1/token
    needs_relay: true
    test_url: "{server}/v0/meta/whoami"

in_paths:
  base_id: &base_id string - The part of the base's address that starts with `app`
  table: &table string - Its name or its id
  record_id: string - It starts with `rec`

shapes:
  - &fields object - Values by the field's name
  - &typecast boolean - Whether text may become a number, a date or a new option
  - &record
    id: string
    createdTime: string
    fields: object - Values by the field's name. Empty ones are left out
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say

tools:
  - name: airtable_list_records
    description: Lists or searches the records of an Airtable table.
    call: GET /{base_id}/{table}
    scopes: [data.records:read]
    input:
      formula?: string - Only those for which it holds, such as `{Status} = 'Open'`
      view?: string - Only those of this view, in its order
      fields?: string[] - Only these fields
      sort?: [{field: string, direction?: asc|desc}]
      pageSize?: integer - Items on a page, up to 100
      offset?: string
    http:
      parameters: {formula: {name: filterByFormula}, fields: {name: "fields[]"}, sort: {style: deepObject}}
    paging: {by: cursor, arg: offset, size: pageSize, items: records, next: offset}
    output: {records: [*record], offset?: string}

  - name: airtable_list_new_records
    description: Gives what is new in an Airtable table since a time, oldest first.
    read_only: true
    input: {base_id: *base_id, table: *table, since?: *since}
    output: {records: [*record]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      formula = f"IS_AFTER(CREATED_TIME(), '{start.astimezone(timezone.utc).strftime('%Y-%m-%dT%H:%M:%SZ')}')"
      found = airtable_list_records(base_id=input.base_id, table=input.table, formula=formula)
      return {"records": sorted(found.records, key=lambda it: it.createdTime)}
    starts:
      - title: New row
        trigger: {type: poll, key: id, since: since}

  - name: airtable_get_record
    description: Gives one Airtable record by its id.
    call: GET /{base_id}/{table}/{record_id}
    scopes: [data.records:read]
    output: *record

  - name: airtable_create_record
    description: Adds a record to an Airtable table.
    call: POST /{base_id}/{table}
    scopes: [data.records:write]
    input: {fields: *fields, typecast?: *typecast}
    output: *record

  - name: airtable_update_record
    description: Changes some fields of an Airtable record. The others stay.
    call: PATCH /{base_id}/{table}/{record_id}
    scopes: [data.records:write]
    input: {fields: *fields, typecast?: *typecast}
    output: *record

  - name: airtable_delete_record
    description: Deletes an Airtable record.
    call: DELETE /{base_id}/{table}/{record_id}
    scopes: [data.records:write]
    output: {id: string, deleted: boolean}

  - name: airtable_add_comment
    description: Comments on an Airtable record.
    call: POST /{base_id}/{table}/{record_id}/comments
    scopes: [data.recordComments:write]
    input: {text: string}
    output: {id: string, text: string, createdTime: string}

  - name: airtable_list_bases
    description: Lists the Airtable bases that you can use, with their ids.
    call: GET /meta/bases
    scopes: [schema.bases:read]
    input: {offset?: string}
    paging: {by: cursor, arg: offset, items: bases, next: offset}
    output:
      bases: [{id: string, name: string}]
      offset?: string

  - name: airtable_list_tables
    description: Lists all tables of an Airtable base, with their fields and views.
    call: GET /meta/bases/{base_id}/tables
    scopes: [schema.bases:read]
    output:
      tables:
        - id: string
          name: string
          fields: [{id: string, name: string, type?: string}]
          views: [{id: string, name: string}]
