# Completion for fish. The options and their values come from the program's help, so they cannot fall behind it.

set -l help (countertop --help)
for line in $help
    set -l parts (string match -r -- '^  --([a-z-]+)( [^ ]+)? +(.*)' $line); or continue
    set -l heading
    switch $parts[2]
        case view
            set heading Views
        case format
            set heading Formats
        case machine
            set heading Machines
    end
    if set -q heading[1]
        set -l values (string replace -f -- "$heading: " '' $help | string replace -a , '')
        complete -c countertop -l $parts[2] -d $parts[-1] -x -a "$values"
    else if string match -qr -- '^  --[a-z-]+ [^ ]' $line
        complete -c countertop -l $parts[2] -d $parts[-1] -r
    else
        complete -c countertop -l $parts[2] -d $parts[-1]
    end
end
