#!/usr/bin/env bash
# Checks a runledger archive with bash, coreutils and jq alone. README.md beside it describes the format.
#
#   verify.sh [--period FROM TO] [--extract FIRST_DAY LAST_DAY] ARCHIVE_DIR [RECEIPT]
#
# With a period, it also says which parts of it are not covered. FROM and TO are written like 2027-01-31T00:00:00.000Z.
# An extract is a part of an archive. Its ledger may begin at any commit made before FIRST_DAY, only the
# files of the given days must be there, and a receipt's other sources are passed over.
# Exit 0: intact. 1: damaged. 2: could not check.
set -uo pipefail
shopt -s globstar nullglob dotglob
export LC_ALL=C
fail() { echo "$1" >&2; exit 2; }

first="" last="" from="" to=""
if [ "${1:-}" = --period ] && [ $# -ge 4 ]; then
  from=$2 to=$3; shift 3
  time='[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z'
  [[ "$from $to" =~ ^$time\ $time$ && $from < $to ]] || fail "--period takes two times in order, like 2027-01-31T00:00:00.000Z"
fi
if [ "${1:-}" = --extract ] && [ $# -ge 4 ]; then first=$2 last=$3; shift 3; fi
[ -d "${1:-}" ] && [ $# -le 2 ] || fail "usage: verify.sh [--period FROM TO] [--extract FIRST_DAY LAST_DAY] ARCHIVE_DIR [RECEIPT]"
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT || fail "no temporary folder"

# A receipt that was saved on Windows loses its byte order mark, zero bytes and backslashes here.
: >"$work/receipt"
if [ $# -eq 2 ]; then tr -d '\000\357\273\277\376\377' <"$2" | tr 'A-F\\\r' 'a-f/\n' >"$work/receipt" || fail "cannot read $2"; fi

# Three lists: "hash path" and "size path" for every file, and "path text" for every commit, each on one line.
cd "$1" || exit 2
files=() commits=()
for path in **; do
  [ -f "$path" ] && files+=("$path")
  [[ -f $path && $path =~ ^ledger/[a-z0-9-]+/[0-9]+/[0-9]{12}\.json$ ]] && commits+=("$path")
done
[ $((${#commits[@]} + ${#files[@]})) -gt 0 ] || [ $# -eq 2 ] || fail "$1 holds no archive"
for ((i = 0; i < ${#files[@]}; i += 500)); do sha256sum -- "${files[@]:i:500}" || fail "cannot read every file"; done >"$work/hashes"
for ((i = 0; i < ${#files[@]}; i += 500)); do wc -c -- "${files[@]:i:500}"; done >"$work/sizes"
for ((i = 0; i < ${#commits[@]}; i += 500)); do
  paste -d ' ' <(printf '%s\n' "${commits[@]:i:500}") <(paste -s -d ' ' "${commits[@]:i:500}")
done >"$work/commits"

jq -nrR --rawfile hashes "$work/hashes" --rawfile sizes "$work/sizes" --rawfile receipt "$work/receipt" \
  --arg first "$first" --arg last "$last" --arg from "$from" --arg to "$to" --argjson hasReceipt $(($# - 1)) '
  def path_of($source; $n): "ledger/\($source)/\($n / 1000 | floor)/\("00000000000\($n)"[-12:]).json";
  def raw: capture("^raw/[a-z_]+/source=(?<source>[a-z0-9-]+)/date=(?<day>[0-9-]{10})/(?<n>[0-9]{12})-[0-9a-f]+\\.(json|gz)$");
  # The ranges of a commit, after the older ones that it leaves to an earlier commit of its source.
  def coverage($commits): . as $commit | [.coverage[]?] as $own
    | [$commits[] | select(.sequence == $commit.coverageBefore and .sequence < $commit.sequence)
        | coverage($commits)[] | .to = ([.to, $own[0].from] | min) | select(.from < .to)] + $own;
  def pruned($before): [.[] | (select(.from < $before) | .to = ([.to, $before] | min) | .state = "pruned")]
      as $old | [$old[0] // empty | .to = $old[-1].to] + [.[] | select(.to > $before) | .from = ([.from, $before] | max)];
  def matches($pattern): type == "string" and test($pattern);
  def is_array_of(is_element): type == "array" and all(.[]; is_element);
  def is_count: type == "number" and . >= 0 and . == floor;
  def is_time: matches("^[0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z$") and (.[:19] + "Z" | . == (fromdate | todate));
  def is_file: (.path | matches("^(raw|format|retirements)(/[A-Za-z0-9_=-][A-Za-z0-9_=.-]*)+$")) and (.sha256 | matches("^[0-9a-f]{64}$"));
  def is_entry: is_file and (.size | is_count) and (.records | is_count);
  def is_retirement: . as $commit | .retirement
    | (.reason | type) == "string" and (.bytes | is_count) and (.files | is_array_of(is_file and (.by | . == null or is_entry))) and
      if $commit.action == "prune" then (.before + "T00:00:00Z" | is_time) and .before <= $commit.time
      else .before == null and .logFiles == null end;
  # A member of the wrong type can raise an error here.
  def is_commit: (.action | IN("erase", "prune")) as $retires
    | all(.origin.type, .origin.id, .writer.program, .writer.version, .writer.id, .action, .formatFolder; type == "string")
      and has("previous") and (.time | is_time) and (.files | is_array_of(is_entry))
      and (.coverage | is_array_of((.from | is_time) and (.to | is_time) and (.state | IN("covered", "pending", "unconfirmed", "lost", "pruned"))))
      and if $retires then .format == 2 and is_retirement else .format == 1 and (has("retirement") | not) end;
  def count($word): "\(.) \($word)\(if . == 1 then "" else "s" end)";
  def gaps_in_period: [if . == [] then {$from, $to, state: "not yet collected"}
      else {$from, to: .[0].from, state: "before the archive"}, .[], {from: .[-1].to, $to, state: "not yet collected"} end]
    | .[] | .from = ([.from, $from] | max) | .to = ([.to, $to] | min) | select(.from < .to and .state != "covered");

  ($hashes | split("\n") | map(select(. != "") | {key: .[66:], value: .[:64]}) | from_entries) as $hash
  | ($sizes | split("\n") | map(capture("^ *(?<value>[0-9]+) (?<key>.*)$") | .value |= tonumber) | from_entries) as $size
  | [inputs | index(" ") as $i | .[:$i] as $path
      | {$path, source: ($path | split("/")[1]), n: ($path[-17:-5] | tonumber),
         commit: ([.[$i:] | fromjson? | objects | {isValid: (try is_commit catch false), format, source, sequence, previous, skipped, time, files, origin, coverage, coverageBefore, action, retirement}][0] // {})}
      | select(.path == path_of(.source; .n))
      | .readable = (.commit.isValid and .commit.source == .source and .commit.sequence == .n)
    ] | sort_by(.source, .n) as $ledger

  # A commit is sound when it names the hash of the commit before it, and of any files that it skips.
  | [$ledger[] | . as $file | [.commit.skipped[]? | objects] as $skips | (.n - 1 - ($skips | length)) as $before
      | .skips = [range($before + 1; .n) | path_of($file.source; .)]
      | .begins = ($first != "" and $before > 0 and $hash[path_of(.source; $before)] == null)
      | .sound = (.readable and [$skips[].sha256] == [$hash[.skips[]]] and
          if .begins then .commit.time < $first
          elif $before == 0 then .commit.previous == null
          else .commit.previous != null and .commit.previous == $hash[path_of(.source; $before)] end)
    ] as $ledger
  | ([$ledger[] | select(.sound) | {key: .skips[], value: true}] | from_entries) as $skipped
  | ($ledger | group_by(.source) | map({key: .[0].source, value: {first: .[0].n, last: .[-1].n}}) | from_entries) as $ends
  | [$ledger[] | select(.readable and ($skipped[.path] | not))] as $valid

  # An erasure or a prune retires files. Each replacement then counts as listed, and its original no longer does.
  | [$valid[] | select(.commit.retirement)] as $retiring
  | [$retiring[] | {source, n, action: .commit.action, before: .commit.retirement.before} + .commit.retirement.files[]] as $retired
  | ([$retired[] | {key: .path, value: .n}] | from_entries) as $retiredBy
  | [($valid[] | .commit.files[] + {source, n}), ($retired[] | select(.by) | .by + {source, n, isReplacement: true})] as $ever
  | ([$ever[] | select($retiredBy[.path]) | {key: .path, value: .}] | from_entries) as $original
  | [$ever[] | select(($retiredBy[.path] // 0) <= .n)] as $listed
  | ([$ledger[], $listed[] | {key: .path, value: true}] | from_entries) as $known
  | [$receipt | split("\n")[] | select(test("^\\s*(#|$)") | not)
      | capture("^\\s*(?<sha256>[0-9a-f]{64})\\s+\\*?(?<path>ledger/\\S+)\\s*$") // error("a line of the receipt cannot be read")] as $pins
  | [$pins[] | select($first == "" or $ends[.path | split("/")[1]])] as $pins
  | if $hasReceipt == 1 and $pins == [] then error("the receipt has no line for this archive") else . end

  | ($ledger[] | select(.commit.format | numbers > 2) | select(.commit.previous == $hash[path_of(.source; .n - 1)])
      | error("\(.path) is in a later format: use the verify.sh that came with it")),
    ($ledger[] | if $skipped[.path] and (.sound | not) then "note  \(.path) is an invalid file that a repair skipped"
      elif $skipped[.path] then "FAULT \(.path) is a valid commit, but a repair skips it"
      elif .readable | not then "FAULT \(.path) is not a valid commit"
      elif (.sound | not) or (.begins and .n != $ends[.source].first) then "FAULT \(.path) does not have the hash of the commit before it: one of the two was changed, or a commit is missing"
      else empty end),
    ($listed[] | if $hash[.path] == .sha256 then select($size[.path] != .size) | "FAULT \(.path) has another size than its commit says"
      elif $hash[.path] then "FAULT \(.path) was changed after it was archived"
      elif $first == "" or ([.path | raw | .day >= $first and .day <= $last] | any) then "FAULT \(.path) is missing"
      else empty end),
    ($ledger[] | select(.readable and .commit.retirement) | "^retirements/\(.source)/0*\(.n)-\(.commit.action)-[0-9a-f]+[.]json$" as $signpost
      | if $skipped[.path] then "FAULT \(.path) records an erasure or a prune, but a repair skips it"
        elif any(.commit.files[].path; test($signpost)) then empty
        else "FAULT \(.path) records an erasure or a prune, but does not list its file under retirements/" end),
    ($retired | group_by(.path)[] | select(length > 1) | "FAULT \(.[0].path) is recorded as removed more than once"),
    ($retired[] | ([.path | raw][0] // {}) as $place | (.path | endswith(".json")) as $hasResponses
      # An extract can begin after the commit that listed the file.
      | ($original[.path] // (select($first != "" and ($place.n // infinite | tonumber) < $ends[.source].first) | .n = 0) // {}) as $old
      | if $place.source != .source or $old.source != .source or $old.n >= .n
          then "FAULT \(.path) is recorded as removed in commit \(.n), but was not in the archive at that time"
        elif $old.sha256 != .sha256 then "FAULT \(.path) is recorded as removed with another hash than it was archived with"
        elif .action == "prune" then select(.by or $place.day >= .before)
          | "FAULT \(.path) is removed by a prune, but \(if .by then "has a replacement, which only an erasure may write" else "is not old enough for it" end)"
        elif .by == null then "FAULT \(.path) is removed by an erasure, but has no replacement"
        elif [.by.path | raw] == [] or ([.path, .by.path | sub("-[0-9a-f]+[.]"; ".")] | .[0] != .[1])
          then "FAULT \(.path) is replaced by a file of another kind, day or commit"
        elif $hasResponses and (.by.responsesSha256 == null or .by.responsesSha256 != ($old.responsesSha256 // .by.responsesSha256))
          then "FAULT \(.path) is replaced by a file with other responses"
        elif $hasResponses and $old.n > 0 and $old.responsesSha256 == null
          then "note  \(.by.path) replaces a file for whose responses no hash was recorded. Nothing can confirm that the erasure in commit \(.n) changed only those that it marks"
        else empty end),
    ($listed[] | select(.isReplacement and (.path | raw) and (.path | endswith(".json")) and $hash[.path] == .sha256)
      | "REPLACEMENT \(.path) \(.responsesSha256 | tojson) \(.marked | tojson)"),
    ($retiring[] | .commit | . as $commit | .retirement | (.files | length | count("file")) as $files
      | if $commit.action == "prune" then ["Prune", "\($files) (\(.bytes | count("byte"))) from before \(.before)"]
        else ["Erasure", "\(.bytes | count("byte")) in \($files), with \([.files[].by.marked // 0] | add // 0 | count("response")) marked"] end
      | "RETIREMENT \(.[0]) in \($commit.source) at \($commit.time) (commit \($commit.sequence)): \(.[1]). Reason: \($commit.retirement.reason | tojson)"),
    ([$retiring[].commit.action] | [("erase", "prune") as $action | map(select(. == $action)) | length | select(. > 0)
        | count(if $action == "erase" then "erasure" else "prune" end)] | select(. != []) | "COUNTS \(join(" and "))"),
    ($hash | keys[] | select($known[.] or startswith("notifications/") | not)
      | if [raw | (.n | tonumber) > ($ends[.source].last // 0) + 1] | any then "FAULT \(.) was written for a commit beyond the end of the ledger, so the newest commits were removed"
        elif $retiredBy[.] then "note  \(.) is recorded as removed in commit \($retiredBy[.]), but has not been deleted"
        else "note  \(.) is in no commit" end),
    ($pins[] | select($hash[.path] != .sha256) | "FAULT \(.path) is missing or is not the commit in the receipt"),
    "Checked \($ledger | length) commits and \([$listed[] | select($hash[.path])] | length) files.",
    if $hasReceipt == 0 then "Without a receipt, this cannot show that nobody removed the newest commits or rewrote the whole archive." else empty end,
    ([$ledger[] | select($from != "" and .sound and .commit.origin.type? != "logs") | .commit] | group_by(.source)[]
      | . as $commits | .[-1] | .source as $source 
      | ([$commits[].retirement.before? | strings + "T00:00:00.000Z"] | max // "") as $before
      | [coverage($commits) | pruned($before) | gaps_in_period]
      | if . == [] then "\($source) is covered from \($from) to \($to)."
        else .[] | "NOT COVERED: \($source), from \(.from) to \(.to): \(.state)." end)
' "$work/commits" >"$work/report" || fail "could not check the archive"

# Prints the hash that each response of a raw file had when it was first archived. A response that is marked as erased from
# says that itself, and its line gets " marked". It fails unless the file holds responses and nothing else.
response_hashes() {
  local LF=$'\n' piece head body hash='"[0-9a-f]{64}"'
  local facts="(\"replaces\":($hash),)?\"bodyLength\":([0-9]+),\"bodySha256\":$hash,\"body(Base64)?\":\$"
  IFS= read -r -N 15 piece && [ "$piece" = "{\"responses\":[$LF" ] || return 1
  while :; do
    head=""
    until [[ $head == *'","body'*'":' && $head =~ $facts ]]; do IFS= read -r -d : piece && head+=$piece: || return 1; done
    if [ -z "${BASH_REMATCH[4]}" ]; then IFS= read -r -N "${BASH_REMATCH[3]}" body
    else IFS= read -r -N 1 piece && IFS= read -r -d '"' body && body=$piece$body\"; fi || return 1
    if [ -n "${BASH_REMATCH[2]}" ]; then echo "${BASH_REMATCH[2]//\"/} marked"
    else printf '%s}' "$head$body" >"$work/response" && sha256sum <"$work/response"; fi || return 1
    IFS= read -r -N 3 piece
    [ "$piece" = "},$LF" ] || break
  done
  IFS= read -r -N 3 body
  [ "$piece$body" = "}$LF]}$LF" ]
}

damaged="" counts="" retirements=()
say() { echo "$1"; [[ $1 != FAULT\ * ]] || damaged=yes; }
while IFS= read -r line; do
  case $line in
    "COUNTS "*) counts=${line#* } ;;
    "RETIREMENT "*) retirements+=("${line#* }") ;;
    "REPLACEMENT "*)
      read -r _ path responses marked <<<"$line"
      [ "$(tr -dc '\000' <"$path" | wc -c)" -eq 0 ] && response_hashes <"$path" >"$work/responses" &&
        [ "\"$(cut -c -64 "$work/responses" | sha256sum | cut -c -64)\" $(($(tr -dc m <"$work/responses" | wc -c)))" = "$responses $marked" ] ||
        say "FAULT $path was written by an erasure, but differs from its original in more responses than the erasure records" ;;
    *) say "$line" ;;
  esac
done <"$work/report"
[ -z "$counts" ] || [ -n "$damaged" ] || echo "Intact, with $counts:"
[ -z "$counts" ] || printf '%s\n' "${retirements[@]}"
if [ -n "$damaged" ]; then echo "DAMAGED"; exit 1; fi
echo "INTACT"
