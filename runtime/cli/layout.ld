/* The kernel maps a program in runs of 64 KB, so code that seldom runs is kept apart from the rest, or nearly all of it
   would be brought into memory. Each function has a section that is named after its symbol. */
SECTIONS {
    .text.staging : { *(.text.*twin* .text.*5stage*) }
    .text.cold : { *(.text.unlikely.*) }
    .text.builtins : { *(.text.*6FnOnce9call_once*) }
} INSERT AFTER .text;
