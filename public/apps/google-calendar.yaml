title: Google Calendar
server: https://www.googleapis.com
path: /calendar/v3
http:
  headers:
    Authorization: Bearer {secret:GOOGLE}
sign_in:
  GOOGLE:
    title: Google
    client_steps:
      - In a project at https://console.cloud.google.com/apis/library, enable the API of each Google app that you use.
      - Fill in the consent screen at https://console.cloud.google.com/auth, and add yourself as a test user.
      - Create a client at https://console.cloud.google.com/auth/clients. For the page, choose Web application and give Planwire's redirect address. For a terminal, choose Desktop app.
      - Copy the client ID and the client secret.
    authorize_url: https://accounts.google.com/o/oauth2/v2/auth
    token_url: https://oauth2.googleapis.com/token
    # Without both, Google gives no refresh token.
    parameters: {access_type: offline, prompt: consent}

in_paths:
  calendar_id?: &calendar_id string - Your main calendar unless you say
  event_id: string

shapes:
  - &read [https://www.googleapis.com/auth/calendar.events.readonly]
  - &write [https://www.googleapis.com/auth/calendar.events]
  - &main_calendar {defaults: {calendar_id: primary}}
  - &telling
    defaults: {calendar_id: primary}
    parameters: {notify: {in: query, name: sendUpdates}}
  - &notify all|externalOnly|none - Which guests get an email. None unless you say
  - &time string - With its offset, such as 2025-01-31T09:00:00+01:00
  - &moment
    dateTime?: *time
    date?: string - In place of `dateTime` for whole days, such as 2025-01-31. An end is the day after the last
    timeZone?: string - Such as Europe/Paris, if `dateTime` has no offset
  - &event
    id: string
    summary?: string - Its title
    description?: string
    location?: string
    status?: string
    htmlLink?: string
    created?: string
    start: *moment
    end: *moment
    attendees?: [{email?: string, responseStatus?: string}]
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say

tools:
  - name: calendar_list_events
    description: Lists the events of a Google Calendar between two times, in order, with each repeat by itself.
    call: GET /calendars/{calendar_id}/events
    scopes: *read
    input:
      timeMin: *time
      timeMax: *time
      search?: string - Words to look for
      maxResults?: integer - Items on a page, up to 2,500
      pageToken?: string
    http:
      defaults: {calendar_id: primary}
      fixed: {singleEvents: true, orderBy: startTime}
      parameters: {search: {name: q}}
    paging: {by: cursor, arg: pageToken, size: maxResults, items: items, next: nextPageToken}
    output: {items: [*event], nextPageToken?: string}

  - name: calendar_list_changes
    description: Lists the events that were changed since a time. Of a cancelled one there may be only its id.
    helper: true
    call: GET /calendars/{calendar_id}/events
    scopes: *read
    input: {updatedMin: *time, pageToken?: string}
    http: *main_calendar
    paging: {by: cursor, arg: pageToken, items: items, next: nextPageToken}
    output: {items: [object], nextPageToken?: string}

  - name: calendar_list_new_events
    description: Gives what was newly put in a Google Calendar since a time, oldest first. A series counts once.
    read_only: true
    input: {calendar_id?: *calendar_id, since?: *since}
    output: {events: [*event]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      changed = calendar_list_changes(calendar_id=input.calendar_id, updatedMin=start.isoformat(timespec="seconds"))
      standing = [it for it in changed.items if it.get("status") != "cancelled" and "created" in it and "recurringEventId" not in it]
      new = [it for it in standing if datetime.fromisoformat(it["created"]) >= start]
      return {"events": sorted(new, key=lambda it: it["created"])}
    starts:
      - title: New event
        trigger: {type: poll, key: id, since: since}

  - name: calendar_get_event
    description: Gives one event of a Google Calendar.
    call: GET /calendars/{calendar_id}/events/{event_id}
    scopes: *read
    http: *main_calendar
    output: *event

  - name: calendar_create_event
    description: Creates an event or a meeting in a Google Calendar.
    call: POST /calendars/{calendar_id}/events
    scopes: *write
    input:
      summary: string - Its title
      start: *moment
      end: *moment
      description?: string
      location?: string
      attendees?: [{email: string}]
      notify?: *notify
    http: *telling
    output: *event

  - name: calendar_update_event
    description: Moves or edits an event in a Google Calendar. What you leave out stays.
    call: PATCH /calendars/{calendar_id}/events/{event_id}
    scopes: *write
    input:
      summary?: string - Its title
      start?: *moment
      end?: *moment
      description?: string
      location?: string
      attendees?: [{email: string}, In place of those that it has]
      notify?: *notify
    http: *telling
    output: *event

  - name: calendar_delete_event
    description: Cancels an event in a Google Calendar.
    call: DELETE /calendars/{calendar_id}/events/{event_id}
    scopes: *write
    input: {notify?: *notify}
    http: *telling

  - name: calendar_find_busy_times
    description: Tells when people or calendars are busy in Google Calendar, so that a free time can be found.
    call: POST /freeBusy
    read_only: true
    scopes: [https://www.googleapis.com/auth/calendar.events.freebusy]
    input:
      timeMin: *time
      timeMax: *time
      calendars: [{id: "string - An email address, a calendar's id, or `primary`"}]
    http:
      parameters: {calendars: {name: items}}
    output:
      calendars: object - By id, each with `busy`, a list of `start` and `end`, and with `errors` if it could not be read

  - name: calendar_list_calendars
    description: Lists your Google calendars with their ids.
    call: GET /users/me/calendarList
    scopes: [https://www.googleapis.com/auth/calendar.calendarlist.readonly]
    input: {pageToken?: string}
    paging: {by: cursor, arg: pageToken, items: items, next: nextPageToken}
    output:
      items: [{id: string, summary: string, timeZone?: string, primary?: boolean}]
      nextPageToken?: string
