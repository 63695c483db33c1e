if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=:// commentstring=//\ %s
" :make checks the file, and lists each message at its place.
setlocal makeprg=qas\ check\ %:S
let &l:errorformat = '%Eerror: %m,%Eerror[%*[^]]]: %m,%Wwarning: %m,%Inote: %m,%Z%*[ ]--> %f:%l:%c,%-G%.%#'
let b:undo_ftplugin = 'setlocal comments< commentstring< makeprg< errorformat<'
