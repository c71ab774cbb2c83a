# Writes the manual pages and shell completion into OUT, from what the programs CLI and DAEMON say of themselves.

function(write_output file)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    file(WRITE ${OUT}/${file} "${text}")
endfunction()

write_output(man/man1/detcord.1 ${CLI} manual)
write_output(bash-completion/completions/detcord ${CLI} completion bash)
write_output(zsh/vendor-completions/_detcord ${CLI} completion zsh)
write_output(fish/vendor_completions.d/detcord.fish ${CLI} completion fish)

execute_process(COMMAND ${DAEMON} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCHALL "\n  --[][a-z-]+" flags "${help}")
string(REGEX REPLACE "--\\[no-\\]([a-z-]+)" "--\\1 --no-\\1" flags "${flags}")
string(REGEX REPLACE "[;\n ]+" " " flags "${flags}")
file(WRITE ${OUT}/bash-completion/completions/detcordd "complete -o default -W '--help${flags}' detcordd\n")

# The help has a usage line, a description, headings that end in a colon, and flags whose text is indented.
string(REGEX REPLACE "^Usage: ([^\n]*)\n\n" ".SH SYNOPSIS\n\\1\n.SH DESCRIPTION\n" page "${help}")
string(REGEX REPLACE "\n\n([A-Z][a-z ]*):\n" "\n.SS \\1\n" page "${page}")
string(REGEX REPLACE "\n+  (-[^ \n]+( [^ \n]+)?)( +|\n +)" "\n.TP\n.B \\1\n" page "${page}")
string(REGEX REPLACE "\n +" "\n" page "${page}")
string(REPLACE "-" "\\-" page "${page}")
file(WRITE ${OUT}/man/man8/detcordd.8
     ".TH DETCORDD 8 \"\" \"detcord ${VERSION}\"\n.SH NAME\ndetcordd \\- replicate particle effects to every player\n"
     "${page}.SH SEE ALSO\n.BR detcord (1)\n")
