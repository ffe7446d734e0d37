"""Read Java, Kotlin and Groovy far enough to tell which strings they may build. Nothing is run.

`tokens` nests a file's tokens by their brackets, `code` finds its assignments, calls and functions, and
`strings` lists the values of an expression. One reader serves all three languages, since the code that builds
a path looks alike in them, and no tree-sitter grammar parses Gradle's Groovy.
"""
