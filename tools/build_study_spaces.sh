#!/bin/sh
# Builds the spaces and topic models of the semantics experiments, but not those that are there already:
#   tools/build_study_spaces.sh DATA/text FOLDER [LANGUAGES [NAMES [OPTIONS]]]
# The whole set takes many hours, nearly all of it for LDA; OPTIONS such as --iterations 100 shorten that.
# A name is a method or lda-TOPICS, with s- before it for stems.
set -eu
words="hal coals ri beagle pp lda-20 lda-50 lda-100 lda-200 lda-300 lda-400 lda-500"
for language in ${3:-en es nl cs}; do
  case $language in
    en) texts="wikipedia" ;;
    es) texts="parlamint eltec europarl" ;;
    nl) texts="laws europarl ntrex_news" ;;
    cs) texts="eltec laws parliament" ;;
  esac
  for name in ${4:-$words $(printf 's-%s ' $words)}; do
    method=${name#s-}
    options=${5:-}
    [ "$method" = "$name" ] || options="$options --stemmer algorithm=hps"
    case $method in lda-*) options="$options --topics ${method#lda-}" ;; esac
    target="$2/$language-$name.safetensors"
    [ -e "$target" ] || (
      method=${method%%-*} folder=$1
      set --
      for text in $texts; do set -- "$@" "$folder/$language/$text.txt.xz"; done
      margent semantics "$method" "$@" --language "$language" -o "$target" $options
    )
  done
done
