// From an empty page to a workflow that a real Gitea starts.

import { testOpenedIssue } from "./support/opened-issue.ts";

testOpenedIssue("an issue that is opened is labelled and mailed with no page open, and its run is then on the canvas");
