" Syntax of the qas language. Any word can name a field, so keywords are matches, and later ones win.
if exists('b:current_syntax')
  finish
endif

syntax match qasOperator /->\||>\|++\|\.\.\.\=\|[<>=!]=\|[-+*\/%@^<>=|]/
syntax match qasFunction /\<\h\w*\ze(/
syntax match qasType /\<\u\w*\>/
syntax match qasType /\%(:\s*\)\@8<=\<\%(real\|int\|size\|number\|text\|space\)\>\ze\s*[,)=[]/
syntax match qasConstant /\.\@1<!\<\%(true\|false\|inf\|nan\|pi\|auto\|self\)\>/
syntax match qasKeyword /\.\@1<!\<\%(and\|derivative\|else\|extends\|fn\|for\|from\|if\|in\|let\|not\|or\|require\|then\|until\|var\)\>/
syntax match qasKeyword /\%(->\s*\)\@8<=\<random\>/
syntax match qasDeclaration /\%(^\s*\|[;}]\s*\)\@40<=\<\%(import\|const\|space\|model\|stage\|geometry\|feature\|approximator\|mixer\)\>\ze\s\+[^-+*\/%@^<>=!|.,;:()[\]{} ]/
syntax match qasField /\<\h\w*\ze\s*:/
syntax match qasNumber /\<\d\+\%(\.\.\@!\d*\)\=\%([eE][-+]\=\d\+\)\=\|[[:alnum:]_.]\@1<!\.\d\+\%([eE][-+]\=\d\+\)\=/
syntax match qasEscape /\\["\\]/ contained
syntax region qasString start=/"/ skip=/\\./ end=/"/ oneline contains=qasEscape
syntax match qasComment /\/\/.*/ contains=@Spell

highlight default link qasOperator Operator
highlight default link qasFunction Function
highlight default link qasType Type
highlight default link qasConstant Constant
highlight default link qasKeyword Keyword
highlight default link qasDeclaration Structure
highlight default link qasField Identifier
highlight default link qasNumber Number
highlight default link qasEscape SpecialChar
highlight default link qasString String
highlight default link qasComment Comment

let b:current_syntax = 'qas'
