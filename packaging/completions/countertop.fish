# Completion for fish. The program lists its options and their values, so this script names none of them.

countertop --help=completion | while read -l -d \t name kind summary argument choices
    switch $kind
        case switch
            complete -c countertop -l $name -d $summary
        case choice
            complete -c countertop -l $name -d $summary -x -a $choices
        case '*'
            complete -c countertop -l $name -d $summary -r
    end
end
