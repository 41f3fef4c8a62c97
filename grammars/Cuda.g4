// The device code of CUDA C++, one declaration or one function body at a time.
//
// Tokens come from the preprocessor by way of packages/frontend/src/syntax/tag.ts, which settles what C++ leaves to
// name lookup: it puts a TypeMark before each name of a type, and turns a template's < and > into Open and Close.
grammar Cuda;

tokens {
  Identifier, Number, String, Character, Pragma,
  BuiltinType, // int, unsigned, float, auto, ...
  Modifier,    // const, static, __device__, ...
  TypeMark, Open, Close,
  InitHead,    // the ( of if (init; condition) and of switch (init; condition)
  RangeHead,   // the ( of for (x : range)
  LastPragma,  // a pragma that ends its block
  ScopeOf,     // the decltype of decltype(x)::y
  ClassBody,   // a class's braces and all between them, whose members are parsed when they are needed
  Unsupported, // a whole construct that is refused if it is reached, such as an asm statement
  Stray
}

// Entry points

functionUnit
  : templateHead* specifier* pointerOperator* name parameters (Modifier | '&' | '&&')* ('->' typeId)?
    (':' memberInitializer (',' memberInitializer)*)? ('=' special = ('default' | 'delete' | Number))? ';'? EOF
  ;
declarationUnit : templateHead* declaration EOF;
bodyUnit : block EOF;
nameUnit : TypeMark? name EOF;

// Names

name : (root = '::' | ScopeOf '(' commaExpression ')' '::')? namePart ('::' namePart)*;
namePart : (Identifier | operatorName) templateArguments?;
operatorName
  : 'operator' (
      '(' ')' | '[' ']' | '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '~' | '!' | '=' | '<' | '>' | '+=' | '-='
      | '*=' | '/=' | '%=' | '^=' | '&=' | '|=' | '<<' | '>>' | '<<=' | '>>=' | '==' | '!=' | '<=' | '>=' | '&&'
      | '||' | '++' | '--' | '->' | ',' | specifier+ pointerOperator*
    )
  ;
templateArguments : Open (templateArgument (',' templateArgument)*)? Close;
templateArgument : (typeId | expression) pack = '...'?;

// Declarations

templateHead : 'template' (Open (templateParameter (',' templateParameter)*)? Close)?;
templateParameter : templateHead? ('typename' | 'class') pack = '...'? Identifier? ('=' typeId)? | parameter;

declaration
  : 'using' Identifier '=' typeId ';'                                # aliasDeclaration
  | 'using' directive = 'namespace'? TypeMark? name ';'              # usingDeclaration
  | 'namespace' Identifier '=' name ';'                              # namespaceAlias
  | 'static_assert' '(' expression (',' String+)? ')' ';'            # staticAssertion
  | specifier+ (initDeclarator (',' initDeclarator)*)? ';'           # simpleDeclaration
  ;

specifier : Modifier | attribute | simpleType | classSpecifier | enumSpecifier;
simpleType : BuiltinType | TypeMark name | 'decltype' '(' commaExpression ')';
attribute : keyword = ('__launch_bounds__' | 'alignas') '(' templateArgument (',' templateArgument)* ')';
classSpecifier : key = ('struct' | 'class' | 'union') attribute* name? (':' baseClass (',' baseClass)*)? ClassBody;
baseClass : Modifier* TypeMark? name;
enumSpecifier : 'enum' scoped = ('class' | 'struct')? Identifier? (':' simpleType+)? '{' (enumerator ','?)* '}';
enumerator : Identifier ('=' expression)?;

// If '=' or '(' could follow a width, the parser would read to the end of every assignment and call to rule that out.
initDeclarator
  : (declarator | pointerOperator* '[' Identifier (',' Identifier)* ']') (':' width = expression bracedList? | initializer)?
  ;
declarator : pointerOperator* (name | '(' nested = declarator ')' parameters?) arrayBound*;
abstractDeclarator : pointerOperator* ('(' inner += pointerOperator+ ')' (parameters | arrayBound))? arrayBound*;
pointerOperator : operator = ('*' | '&' | '&&') Modifier*;
arrayBound : '[' expression? ']';
typeId : specifier+ abstractDeclarator;

parameters : '(' (parameter (',' parameter)*)? ')';
parameter : specifier+ (declarator | abstractDeclarator (pack = '...' Identifier?)?) ('=' clause)?;
memberInitializer : TypeMark? name (argumentList | bracedList);

initializer : '=' clause | argumentList | bracedList;
clause : (expression | bracedList) pack = '...'?;
argumentList : '(' (clause (',' clause)*)? ')';
bracedList : '{' (listItem (',' listItem)* ','?)? '}';
listItem : ('.' Identifier '=')? clause;

// Statements

block : '{' statement* '}';

statement
  : block                                                                          # blockStatement
  | 'if' Modifier? ('(' | InitHead simpleStatement) condition ')' statement ('else' statement)? # ifStatement
  | 'switch' ('(' | InitHead simpleStatement) condition ')' statement              # switchStatement
  | 'while' '(' condition ')' statement                                            # whileStatement
  | 'do' statement 'while' '(' commaExpression ')' ';'                             # doStatement
  | 'for' RangeHead specifier+ initDeclarator ':' clause ')' statement             # rangeStatement
  | 'for' '(' simpleStatement condition? ';' commaExpression? ')' statement        # forStatement
  | 'return' (commaExpression | bracedList)? ';'                                   # returnStatement
  | keyword = ('break' | 'continue' | 'goto') Identifier? ';'                      # jumpStatement
  | ('case' expression | 'default' | Identifier) ':'                               # labelStatement
  | (Pragma statement | LastPragma)                                                # pragmaStatement
  | simpleStatement                                                                # plainStatement
  ;

simpleStatement : commaExpression? ';' | declaration;
condition : commaExpression | specifier+ initDeclarator;

// Expressions

commaExpression : expression (',' expression)*;

expression
  : primary                                                                        # primaryExpression
  | expression '[' commaExpression ']'                                             # indexExpression
  | expression argumentList                                                        # callExpression
  | expression operator = ('.' | '->') name                                        # memberExpression
  | expression operator = ('++' | '--')                                            # postfixExpression
  | operator = ('sizeof' | 'alignof') '(' typeId ')'                               # sizeExpression
  | '(' typeId ')' bracedList                                                      # compoundLiteral
  | '(' typeId ')' expression                                                      # castExpression
  | operator = ('++' | '--' | '+' | '-' | '!' | '~' | '*' | '&' | 'sizeof') expression # prefixExpression
  | expression operator = ('*' | '/' | '%') expression                             # binaryExpression
  | expression operator = ('+' | '-') expression                                   # binaryExpression
  | expression operator = ('<<' | '>>') expression                                 # binaryExpression
  | expression operator = ('<' | '>' | '<=' | '>=') expression                     # binaryExpression
  | expression operator = ('==' | '!=') expression                                 # binaryExpression
  | expression operator = '&' expression                                           # binaryExpression
  | expression operator = '^' expression                                           # binaryExpression
  | expression operator = '|' expression                                           # binaryExpression
  | expression operator = '&&' expression                                          # binaryExpression
  | expression operator = '||' expression                                          # binaryExpression
  | <assoc = right> expression (
      operator = '?' commaExpression ':'
      | operator = ('=' | '+=' | '-=' | '*=' | '/=' | '%=' | '<<=' | '>>=' | '&=' | '^=' | '|=')
    ) expression                                                                   # assignmentExpression
  | expression operator = ('=' | '+=' | '-=' | '*=' | '/=') bracedList             # listAssignment
  ;

// The dots of a fold and of `sizeof...` are read as an atom, which needs no lookahead.
primary
  : (Number | Character | 'true' | 'false' | 'nullptr' | 'this' | '...' | Unsupported) # atom
  | String+                                                                        # stringLiteral
  | name                                                                           # nameReference
  | '(' commaExpression ')'                                                        # parenthesized
  | simpleType (argumentList | bracedList)                                         # construction
  | keyword = ('static_cast' | 'reinterpret_cast' | 'const_cast') Open typeId Close '(' commaExpression ')' # namedCast
  | '[' (capture (',' capture)*)? ']' Modifier* (parameters Modifier*)? ('->' typeId)? block # lambda
  ;

capture : how = ('=' | '&') | how = ('&' | '*')? variable = (Identifier | 'this') ('=' expression)?;
